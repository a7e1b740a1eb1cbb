## Starting a conversation

chat-new = New chat
chat-again = New chat with this agent
chat-conversations = Conversations
chat-none = Your conversations will be listed here.
chat-age-today = Today
chat-age-yesterday = Yesterday
chat-age-week = Past week
chat-age-earlier = Earlier
chat-choose = Who would you like to ask?
chat-choose-lead = An agent searches only what you can see, and acts only as you allow.
chat-search = Search agents
chat-every-base = Your own and organisation-wide knowledge
chat-all-agents = All agents
chat-switch = { $agent }: choose another agent
chat-find = Search chats
chat-found = Conversations found: { $count }
chat-found-none = No conversation has those words.
chat-offered = Offered to you
chat-more-agents = Search to find { $count } more.
chat-no-agents = No agents yet
chat-no-agents-hint = Agents that you make, or that others share with you, appear here.
chat-make-agent = Make an agent

## Writing

chat-message = Message
chat-placeholder = Message { $agent }
chat-send = Send
chat-attach = Attach a file
chat-files = Attached files
chat-drop = Drop files to attach them
chat-file-reading = Reading…
chat-file-unread = Pages that could not be read: { $count }
chat-file-remove = Remove { $name }
chat-file-limit = A file can be up to { $count } MB.
chat-file-lost = This file is no longer there. Attach it again.
chat-file-editing = An edited message keeps its files. Send a new message to attach another.
chat-editing = Editing your last message. Its answer will be replaced.
chat-offline = The connection to Viewshed is lost. This page catches up when it is back.
chat-prompt-open = Insert a prompt
chat-prompt-insert = Insert
chat-prompt-none = No prompts have been shared with you yet.
chat-foot-prompt = Type / for a prompt.
chat-foot-model = A model can be wrong, so check its sources.
chat-foot-webhook = Messages go to this agent’s own server.
chat-blocked-unavailable = Unavailable
chat-blocked-model = No access to its model
chat-why-unavailable = This agent is not taking messages just now.
chat-why-model = This agent runs on a model that you may not use. An administrator can give you access.
chat-set-up = Set it up

## The conversation

chat-messages = Messages
chat-whole-message = Show the whole message
chat-whole-request = Show the whole request
chat-earlier = Show earlier messages
chat-later = Show later messages
chat-to-latest = Go to the latest message
chat-you = You
chat-former-member = Former colleague
chat-writing = Writing an answer
chat-copy = Copy the answer
chat-copy-code = Copy the code
chat-edit = Edit your message
chat-retry = Try again
chat-reasoning = Reasoning
chat-save = Save the answer
chat-save-hint = It goes into your library, private. If you share it, only people who can see its sources can read it.
chat-saved = Saved in your library
chat-saved-detail = Only you can see it until you share it.
chat-saved-open = Open it
chat-source = Source { $number }
chat-source-note = Saved note
chat-passage-open = Open in context
chat-passage-file = Download the file
chat-passage-gone = This passage has been removed, or is no longer shared with you.
chat-status-queued = Sending to the agent
chat-status-waiting = Still waiting for the agent. Viewshed keeps trying.
chat-status-delivered = Delivered
chat-status-failed = No answer
chat-status-cancelled = Cancelled
chat-ended-failed = The agent could not be reached, or stopped before it answered.
chat-ended-cancelled = The agent or someone’s access changed before this message was answered.
chat-slow = This is taking longer than usual. You can leave this page: the answer will be here.
chat-stalled = Nothing more has come for a while. You can wait, or stop it and try again.
chat-stop = Stop
chat-inert = This address is not from the agent’s sources, so it is not a link.
chat-withheld = Answer withheld
chat-withheld-why = It was made from sources that are not available to you.

## People, and ending a conversation

chat-more = More actions
chat-people = People
chat-people-hint = Members read the whole conversation, except answers made from sources that they cannot see. They must be able to see the agent.
chat-people-add = Add a person
chat-people-starter = Started this conversation
chat-people-remove = Remove { $name }
chat-about = About this agent
chat-title = Title
chat-leave = Leave the conversation
chat-leave-action = Leave
chat-leave-detail = You will no longer be able to read it. Your messages stay for the others.
chat-delete = Delete the conversation
chat-delete-detail = Every message in it is deleted, for all its members. This cannot be undone.

## Approvals

approval-ask = { $agent } asks to use { $app }
approval-hidden = A request that you can no longer read
approval-hidden-why = It was made from sources, or for an app, that are not available to you.
approval-tool = Tool
approval-no-arguments = No arguments
approval-json = Show as JSON
approval-result = What the app returned
approval-terms = Viewshed makes this one call, exactly as shown. Expires at { $time }.
approval-approve = Approve
approval-deny = Deny
approval-read = It has read
approval-read-nothing = No knowledge base, skill, app or memory
approval-read-memory = Your memory
approval-read-attachment = An attachment
approval-read-other = A source that is no longer available
approval-read-hint = Anything that it has read could be in this request, so check it first.
approval-goes = This goes to
approval-always = Approve, and don’t ask again
approval-always-hint = { $agent } could then use the tools that { $app } allows without asking. Undo it under Permissions.
approval-unasked = Request to { $app }, without asking:
approval-step-unasked = without asking
approval-connect = Needs your account
approval-connect-why = This needs your own account in { $app }. You connect it once, and it is used for nobody else.
approval-connect-then = The agent goes on by itself once you have connected.
remember-ask = { $agent } asks to remember this
remember-terms = Exactly these words are saved. Only you, and agents that you allow, can read them. Expires at { $time }.
remember-approve = Remember
remember-deny = Don’t remember
remember-not-called = Nothing was saved.
remember-done = Remembered
approval-state-pending = Needs your approval
approval-state-approved = Approved, running
approval-state-succeeded = Approved and done
approval-state-failed = Approved, but failed
approval-state-unknown = Result unknown
approval-state-denied = Denied
approval-state-expired = Expired
approval-state-cancelled = Cancelled
approval-not-called = The app was not called.
approval-failed = The call failed: { $detail }
approval-unknown = The call may or may not have taken effect, and will not be repeated. Check in the app before you ask again.

## Consent

consent-title = What may { $agent } do for you?
consent-owner = Its owner is { $name }.
consent-lead = It gets only what you tick. You can change this at any time.
consent-added = It now asks for more than when you last answered. You can continue without allowing it.
consent-new = New
consent-unasked = Don’t ask me before it uses
consent-unasked-hint = This covers only the tools that the app’s editors allow. Your messages can then reach the app unasked. You are still asked if the agent has read something that is not meant for that app.
consent-permissions = Permissions
consent-continue = Continue
consent-webhook = This agent runs on its own server, which can keep and repeat whatever it is given, even after you take a permission back.
consent-model = Your messages and what it finds go to a model that your organisation has registered.
scope-knowledge-read = Search knowledge
scope-memory-read = Read your memory
scope-memory-write = Add to your memory
scope-actions-request = Ask to use apps
scope-profile-read = See your name and email
scope-hint-knowledge-read = Only in its knowledge bases that you can see yourself.
scope-hint-every-base = In your own knowledge bases, those shared with everyone, and its own. Only in those that you can see yourself.
scope-hint-memory-read = What you and agents have saved about you. This lets it recognise you.
scope-hint-memory-write = Notes that you can review and delete in My settings.
scope-hint-actions-request = You see each action and approve it before it runs, unless you choose not to be asked.
scope-hint-profile-read = This lets it recognise you. Without it, you are a pseudonym.

grants-lead = What you have allowed each agent to do for you. A change applies to its very next call.
grants-empty = You have granted nothing
grants-empty-hint = An agent asks before your first message to it. Your answers are kept here.
grants-nothing = Nothing granted
grants-unasked = Uses { $names } without asking
grants-change = Change
grants-revoke-detail = The agent loses these permissions at once, and asks again before your next message.

## Refusals, by their code

error-agent_unavailable = This agent is not taking messages just now. Your text is still here.
error-model_not_allowed = You may not use this agent’s model. An administrator can give you access.
error-already_decided = This request is no longer waiting for a decision.
error-already_answered = That answer has already ended.
error-not_last = That message has been replaced, or is no longer the last one.
error-approval_expired = This request has expired. Ask the agent again.

## The default agent

default-agent = Default agent
default-agent-lead = Viewshed opens on a message box to this agent, for everyone who can see it and use its model.
default-agent-set = Set the default
assistant-title = Give everyone an assistant
assistant-lead = People sign in and can type at once. For each person it searches their own knowledge bases, and those shared with everyone.
assistant-name-field = Call it
assistant-name = Assistant
assistant-model = Runs on
assistant-make = Make the assistant
assistant-made = The assistant is ready for everyone
assistant-description = Ask anything, or bring a file. It searches only what you can see.
assistant-brief = You help the people of this organisation with their work. Answer in the language of the question, plainly and briefly. Say so when you do not know.
setup-every-base = Search each person’s own bases, and those shared with everyone
setup-every-base-hint = Beside any that you tick below. It searches only those that the person can see.
cause-action-default-agent = choosing the default agent
