## A model's form

model-context = Context size, in tokens
model-context-hint = What the server is set to hold, which may be less than the model can. Ollama often holds only 4,096.
model-tools = It can call tools
model-tools-hint = Turn this off if the test says that it cannot. Its agents then search and answer, but use no apps or skills.
model-vision = It can see images
model-vision-hint = Images that people attach are then sent to it.
model-more = Extra fields and headers
model-body = Extra request fields
model-body-hint = JSON that is merged into each request. A null removes a field.
model-headers = Extra headers
model-headers-hint = JSON, for a server that wants its key in another header. The values are never shown again.
model-headers-stored = Stored: { $names }. Leave it empty to keep them, or enter an empty pair of braces to remove them.
model-json-invalid = Enter JSON in braces, with each name in straight double quotes.

## Testing a model

model-test = Test
model-testing = Asking the model…
model-test-answer = It answers.
model-test-whole = It answers, but all at once, so people see nothing until it has finished.
model-test-call = It calls tools.
model-test-answer-failed = Answering failed:
model-test-call-failed = Calling a tool failed:
model-test-advice-tools = If the server names a setting, add it under “Extra fields and headers”. Otherwise turn off “It can call tools”.
model-test-advice-unreachable = Check the base address, and that the server is running.
model-test-advice-busy = The server is busy. Try again in a moment.
model-test-advice-key_refused = Check the API key. Some servers want it in a header of their own.
model-test-advice-out_of_quota = The account at the model’s provider has run out of credit.
model-test-advice-refused = Check the base address and the model id.
model-test-advice-no_answer = Check that the base address is that of an OpenAI-compatible server.

## Causes, word for word as in causes.ftl

api-field-context_tokens = the context size
cause-model-body-own = body cannot set { $name }, which Viewshed decides
cause-model-body-large = body is over the limit of { $most } bytes
cause-model-headers-many = a model has at most { $most } headers
cause-model-header-name = a header's name is one word, such as api-key
cause-model-header-own = headers cannot set { $name }, which Viewshed decides
cause-model-header-value = a header's value
cause-model-header-empty = a header has no value
cause-model-header-twice = the header { $name } is given twice
cause-model-status = the server answered HTTP { $status }
cause-model-said = the server answered HTTP { $status }: { $words }
cause-model-said-amid = the model's server reported an error: { $words }
cause-model-error = the model's server reported an error
cause-model-silent = the model's server fell silent
cause-model-broke-off = the model's stream broke off before its end
cause-model-no-completion = the server's answer is not a chat completion
cause-model-no-answer = the model gave no answer
cause-model-length = the model reached its length limit before it answered
cause-model-no-call = the model did not call the tool that it was asked to
cause-model-garbled = the model garbled its call of the tool
