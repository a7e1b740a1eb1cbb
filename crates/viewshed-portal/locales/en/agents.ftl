## An agent's page

agent-chat = Start a chat
agent-uses = What it can use
agent-uses-hint = Only what is also shared with you is listed here, or used for you.
agent-uses-nothing = No knowledge base, skill or app that you can see.
agent-asks = What it asks for
agent-asks-nothing = Nothing but your messages.
agent-granted = Granted
agent-not-granted = Not granted
agent-change = Change permissions

operations-title = Operations
operations-lead = Only you, its owner, see this. It never shows who wrote, or what.
operations-sign-in-by = Sign in with single sign-on at least once a week, or this agent stops until you do. Next by { $time }.
operations-health = Health
health-healthy = Healthy
health-failing = Failing
health-untried = Not tried yet
health-unavailable = Unavailable
operations-last = Last delivery
operations-version = Setup version
operations-deliveries = Deliveries
operations-time = Time
operations-delivery = Delivery
operations-attempts = Attempts
operations-none = No deliveries yet. Each message to the agent will be listed here.
delivery-queued = Queued
delivery-delivered = Delivered
delivery-answered = Answered
delivery-failed = Failed
delivery-cancelled = Cancelled

## Editing an agent

setup-title = How it answers
setup-lead = Give it a model and instructions, or connect a server of your own.
setup-model = A model
setup-model-hint = Viewshed searches and asks the model. You need no server.
setup-webhook = Your own server
setup-webhook-hint = Viewshed sends it each message as a signed webhook.
setup-model-field = Model
setup-model-other = Its current model
setup-no-models = There is no model that you may use yet. An administrator registers them under System.
setup-instructions = Instructions
setup-instructions-hint = What it is for and how it should answer. People can talk a model into repeating this, so put no secret here.
setup-more = More settings
setup-search-first = Search before every answer
setup-search-first-hint = Without this, the model searches only when it decides to, which a small model may not.
setup-max-steps = Steps for one answer, at most
setup-max-steps-hint = Each step is one request to the model, in which it can search, read or use an app.
setup-url = Webhook address
setup-url-hint = A public HTTPS address, unless your operator has allowed others.
setup-knowledge_base = Knowledge bases
setup-skill = Skills
setup-connected_app = Connected apps
setup-hint-knowledge_base = Documents that it answers from. Choosing one shares it with nobody: each person gets answers only from those that they can see.
setup-hint-skill = Written procedures, which it reads when one fits the job. Each counts only for people who can see it.
setup-hint-connected_app = Other systems that it can act in, such as a ticket tracker. The person approves each call, unless they and the app’s editors have chosen otherwise.
setup-none-knowledge_base = You cannot see any knowledge base yet.
setup-none-skill = You cannot see any skill yet.
setup-none-connected_app = You cannot see any connected app yet.
setup-find = Find more by name
setup-scopes = Permissions to ask for
setup-scopes-hint = Each person decides which to grant, before their first message.
setup-scope-knowledge-read = Search knowledge
setup-scope-memory-read = Read their memory
setup-scope-memory-write = Add to their memory
setup-scope-actions-request = Ask to use apps
setup-scope-profile-read = See their name and email
setup-afresh = Start afresh with the new model or address?
setup-afresh-detail = Everyone’s permissions are cleared and asked for again. Its credentials end, waiting messages and approvals are cancelled, and knowledge bases, skills or apps that you cannot see are taken off it.

credentials-title = Credentials
credentials-lead = Your server needs the token to reply, and the signing secret to check that a delivery is from Viewshed.
credentials-new = New credentials
credentials-made = The agent’s credentials
credentials-grace = Any earlier credentials stop working
credentials-grace-0 = At once
credentials-grace-3600 = In an hour
credentials-grace-86400 = In a day
secret-signing_secret = Signing secret
secret-public_key = Public key
secret-endpoint_id = Endpoint id

takedown-title = Take it down
takedown-ask = Take “{ $name }” down?
takedown-detail = Stops all its deliveries and calls at once, and cancels those that are waiting. Conversations stay readable.
takedown-action = Take down
takedown-done = Taken down
takedown-active = Nobody can send it a message until you bring it back.
takedown-restore = Bring back
takedown-restored = The agent is back

## A stored key

bearer-stored-false = Optional. Sent as a bearer token, and never shown again.
bearer-stored-true = Leave it empty to keep the stored one.

## Models

models-lead = OpenAI-compatible chat servers that agents can run on. Seeing an agent gives no right to its model.
models-empty = No models yet
models-empty-hint = Add one, and people can make agents without a server of their own.
model-add = Add a model
model-edit = Edit “{ $name }”
model-name-hint = What people see when they choose a model.
model-url = Base address
model-url-hint = The part before /chat/completions. A private address needs the server’s --allow-egress option.
model-id = Model id
model-id-hint = As that server names it.
model-key = API key
model-audience = Who may use it
model-everyone = Everyone
model-nobody = Nobody yet
model-daily = Messages per person per day
model-daily-hint = Leave it empty for no limit.
model-allowance =
    { $count ->
        [one] { $count } message a day each
       *[other] { $count } messages a day each
    }
model-unlimited = No daily limit
model-delete-detail = Agents that run on it stop answering until they are given another model. Its key is discarded.
model-afresh = Change the model’s address?
model-afresh-detail = The stored key and headers are discarded, knowledge bases stop naming this model, and messages that are waiting for it are cancelled.
