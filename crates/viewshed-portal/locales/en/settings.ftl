## Preferences

language = Language
time-zone = Time zone
theme = Appearance in this browser
theme-system = Automatic
theme-light = Light
theme-dark = Dark
theme-hint-system = Follows your device
theme-hint-light = Always light
theme-hint-dark = Always dark

## Tokens

tokens-title = Personal tokens
tokens-lead = A token lets a script or an MCP client act as you, with exactly your access.
tokens-empty = You have no tokens
tokens-empty-hint = Make one to use your prompts, skills and knowledge from another app.
token-new = New token
token-made = Your new token
token-name-hint = Where it will be used, so that you know later what revoking it stops.
token-life = Expires after
token-expires = Expires { $date }
token-expired = Expired
token-mcp-only = MCP only
token-mcp-only-hint = It works in MCP clients, and opens nothing else.

## Service keys

keys-lead = A key lets another system talk to Viewshed as no particular person.
keys-empty = There are no service keys
keys-empty-hint = You need one only for an identity provider, or for a backend that asks who may see what.
key-new = New key
key-made = The new key
key-scopes = What it is for
key-scope-authzen = AuthZEN
key-scope-scim = SCIM
key-scope-act_as = Acts as anyone
key-scope-import = Import
key-scope-hint-authzen = Asks who may see what
key-scope-hint-scim = Changes the directory: treat it as an admin’s credential
key-by-command = Keys that act as people or import data are made only with the viewshed command.

## Getting started

checklist-title = Set up your organisation
checklist-progress = { $done } of { $count } done
task-people = Add your people
task-groups = Make groups to share with
task-sign-in = Connect single sign-on
task-model = Register a model
task-share = Make a first resource
task-hint-people = One by one, from a spreadsheet, or from your identity provider.
task-hint-groups = Rules that name a group keep up as people join and leave.
task-hint-sign-in = Entra, Okta or any OpenID Connect provider. Until then, invite people by link.
task-hint-model = Lets people build agents without a server of their own.
task-hint-share = A prompt takes a minute. Share it, then check who can see it.
invite-title = Invite someone
invite-lead = For a person in the directory who has never signed in. The link works once, within seven days.
invite = Make an invitation
invite-made = Send them this link
error-already_signed_in = They have signed in before, so they cannot be invited. If they are locked out, run viewshed sign-in-link on the server.
error-person_inactive = That person is suspended or disabled.
error-too_many_tokens = You have as many tokens as are allowed. Revoke one first.
error-too_many_keys = There are as many keys as are allowed. Revoke one first.
