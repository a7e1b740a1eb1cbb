## Navigation

skip-to-content = Skip to content
menu = Menu
nav-main = Sections
nav-library = Library
nav-chat = Chat
nav-knowledge = Knowledge
nav-settings = My settings
nav-administration = Administration
nav-directory = Directory
nav-review = Access review
nav-system = System
lead-settings = Your preferences, and what may act in your name.
lead-directory = Who is in your organisation, and what each of them may do.
lead-review = Who can see what, and why. You see names and rules here, never content.
lead-system = How people sign in, and what Viewshed connects to.
tab-preferences = Preferences
tab-tokens = Tokens
tab-mcp = MCP clients
tab-grants = Grants
tab-memory = Memory
tab-people = People
tab-groups = Groups
tab-departments = Departments
tab-roles = Roles
tab-import = Import
tab-inventory = Inventory
tab-person = By person
tab-leavers = Leavers
tab-audit = Audit trail
tab-checklist = Get started
tab-sign-in = Sign-in
tab-provisioning = Provisioning
tab-keys = Service keys
tab-models = Models
how-it-works = How sharing works

## Signing in

sign-in = Sign in
sign-out = Sign out
sign-in-title = Sign in to Viewshed
sign-in-lead = Your organisation’s agents, skills, prompts and knowledge, in one place.
sign-in-by-link = There are no passwords here. If you were sent a sign-in link, open it; if not, ask your administrator for one.
sign-in-for-admins = I am the administrator
sign-in-command = Run this where Viewshed is installed, and open the link that it prints.
link-title = Welcome to Viewshed
link-lead = This link signs you in once, in this browser.
link-spent-title = This link no longer works
link-spent = A sign-in link works once, and expires. Ask for a new one.
link-other-ways = Other ways to sign in

## Pages that cannot be shown

failure-missing = There is nothing here
failure-hint-missing = This page does not exist, or it has not been shared with you.
failure-forbidden = This page is not open to you
failure-hint-forbidden = Your roles do not include it. An administrator can change that.
failure-invalid = This address is not quite right
failure-hint-invalid = Part of it could not be understood. Check the link that you followed.
failure-broken = This page cannot be shown just now
failure-hint-broken = Nothing was changed. Try again in a moment.
failure-home = Go to the library

## The demo

demo-note = A made-up company, where each person sees a different library.
demo-switch = Switch person
demo-person-maya = Leads Sales, and shares its agents and prompts
demo-person-linh = Works in Sales
demo-person-tom = A contractor in Sales: some of what Linh sees is hidden from him
demo-person-jonas = Works in Engineering
demo-person-priya = Reviews who can see what, without seeing content
demo-person-alex = Administrator: every capability, but no extra visibility
