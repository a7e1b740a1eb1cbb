## The library

library-shelf = Shelf
library-offered = Offered
library-removed = Removed
library-all = All
library-lead-shelf = What you made, what you added, and what was picked for you.
library-lead-offered = Shared with you, and yours to add if it is useful.
library-lead-removed = Taken off your shelf. It stays off until you add it back.
library-lead-all = Everything that you can see, on your shelf or not.
library-empty-shelf = Your shelf is empty
library-empty-offered = Nothing is waiting for you
library-empty-removed = You have removed nothing
library-empty-all = Nothing here yet
library-empty-hint-shelf = Make something of your own, or look under Offered for what colleagues have shared.
library-empty-hint-offered = When a colleague shares something with you, it appears here.
library-empty-hint-removed = What you take off your shelf is kept here, so that you can add it back.
library-empty-hint-all = What you make, and what others share with you, will appear here.
library-new = New
library-create-first = Make something
library-search = Search by name
library-search-all = Search everything that you can see
library-checklist = Open the checklist
library-checklist-lead = A few steps bring in your people, set up sign-in and share the first resource.
type = Type
all-types = All types
you = You
shelf-add = Add to shelf
shelf-remove = Remove from shelf
shelf-add-named = Add { $name }
shelf-remove-named = Remove { $name }
shelf-added = Added to your shelf
shelf-removed = Moved to Removed

## Making a resource

new-title = What would you like to make?
new-agent = New agent
new-skill = New skill
new-prompt = New prompt
new-knowledge_base = New knowledge base
new-connected_app = New connected app
new-artifact = New artifact
type-hint-agent = An assistant that people can chat with
type-hint-skill = Instructions and files that teach an assistant a task
type-hint-prompt = Reusable wording, with blanks to fill in
type-hint-knowledge_base = Documents that people and agents can search
type-hint-connected_app = An MCP server whose tools agents can ask to use
type-hint-artifact = A finished file: a page, a chart, a report
new-private = Only you can see it until you share it.
description-hint = One or two sentences on what it is for.

## A resource's pages

resource = Resource
resource-tab-overview = Overview
resource-tab-edit = Edit
resource-tab-audience = Who can see it
resource-tab-playground = Playground
resource-tab-history = History
updated-on = Updated { $date }
content-empty = It has no content yet
content-empty-hint = Whoever can edit it has not added any.
content-add = Add content
prompt-fill = Fill in the blanks
prompt-copy = Copy prompt
prompt-hint = Write {"{{"}customer{"}}"} wherever people should fill something in.
skill-files =
    { $count ->
        [one] { $count } file
       *[other] { $count } files
    }
skill-download = Download as ZIP
skill-hint = It starts with a name and a description between two lines of dashes. Markdown follows.
skill-drop = Drop a zipped skill folder, or choose one
skill-drop-hint = The ZIP’s own SKILL.md is used instead of any typed here.
artifact-drop = Drop a file, or choose one
artifact-drop-hint = Any type, up to 50 MiB
artifact-sandboxed = In this preview, scripts do not run and nothing is loaded from elsewhere.
artifact-no-preview = No preview for this file
artifact-no-preview-hint = Download it to open it in its own app.
uploading = Uploading
replace = Replace
replace-skill = Replace the whole skill
replace-artifact = Replace the file
replace-hint-skill = The current SKILL.md and its supporting files are not kept.
replace-hint-artifact = The current file is not kept.
resource-delete = Delete for everyone
resource-delete-agent = The agent, its sharing and everyone’s conversations with it are lost for good.
resource-delete-skill = The skill, its files and its sharing are lost for good.
resource-delete-prompt = The prompt and its sharing are lost for good.
resource-delete-knowledge_base = Its documents are lost for good, and answers that drew on them are withheld.
resource-delete-connected_app = Its address, secret and sharing are lost for good, and agents can no longer use it.
resource-delete-artifact = The file and its sharing are lost for good.
skill-starter-when = Say what this skill does, and when to use it.
skill-starter-how = Write the steps here.
