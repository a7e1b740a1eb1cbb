## Words that many pages use

save = Save
saved = Saved
cancel = Cancel
close = Close
done = Done
confirm = Confirm
create = Create
created = Created
add = Add
edit = Edit
remove = Remove
delete = Delete
deleted = Deleted
discard = Discard
revoke = Revoke
revoked = Revoked
retry = Try again
search = Search
download = Download
copy = Copy
copied = Copied
copy-by-hand = This browser blocked copying. The text is selected: press Ctrl+C.
name = Name
email = Email
description = Description
status = Status
actions = Actions
never = Never
none = None
owner = Owner
no-owner = No owner
no-matches = Nothing matches
no-matches-hint = Check the spelling, or try fewer filters.
secret-once = Copy this now. It will not be shown again.
people-count =
    { $count ->
        [one] { $count } person
       *[other] { $count } people
    }
resources-count =
    { $count ->
        [one] { $count } resource
       *[other] { $count } resources
    }
kind-person = Person
kind-group = Group
kind-department = Department
deleted-person = { $name } (removed person)
deleted-group = { $name } (deleted group)
deleted-department = { $name } (deleted department)

pages = Pages
previous = Previous
next = Next
pager-range = { $first }–{ $last } of { $count }

picker-placeholder = Type a name
picker-targets = Add people, groups or departments
picker-none = No name matches
picker-choose = Choose a name from the list.

## Resource types

type-agent = Agent
type-skill = Skill
type-prompt = Prompt
type-knowledge_base = Knowledge base
type-connected_app = Connected app
type-artifact = Artifact
types-agent = Agents
types-skill = Skills
types-prompt = Prompts
types-knowledge_base = Knowledge
types-connected_app = Apps
types-artifact = Artifacts

## Refusals, by their code

error-offline = Viewshed cannot be reached. Check your connection and try again.
error-signed_out = You are signed out. Sign in again in another tab, then reload this page.
error-not_found = This does not exist, or is no longer shared with you.
error-precondition_failed = Somebody else changed this while you were editing. Copy your text, then reload the page.
error-too_large = This is too large. { $detail }
error-unavailable = Viewshed cannot answer just now. Try again in a moment.
error-unexpected = Something went wrong. Try again.
error-invalid_request = That was not accepted: { $detail }
error-forbidden = You are not allowed to do this: { $detail }
error-capability_required = Your roles do not allow this: { $detail }
error-version_conflict = Somebody else changed the sharing first.
error-unknown_target = A person, group or department that you named no longer exists.
error-resource_unreachable = It has no owner, so nobody could see it. Share it with someone, or give it an owner first.
error-own_resource = What you own always stays on your shelf.
error-not_shelvable = Knowledge bases are not kept on the shelf.
error-last_admin = That would leave no active admin. Make somebody else an admin first.

## Phrases

delete-named = Delete “{ $name }”?
revoke-named = Revoke “{ $name }”?
revoke-detail = Whatever uses it stops working at once. This cannot be undone.
rename = Rename
and-more = and { $count } more
names-and-more =
    { $count ->
        [0] { $names }
       *[other] { $names } and { $count } more
    }
days =
    { $count ->
        [one] { $count } day
       *[other] { $count } days
    }
created-on = Created { $date }
last-used = Last used { $date }
never-used = Never used
zone-hint = Time zone: { $zone }
secret-token = Token
secret-key = Key
secret-url = Link
error-csrf_failed = This page is out of date. Reload it and try again.
