## A resource's sharing history

history-title = Sharing history
history-lead = Every change to its owner and its rules, newest first.
history-by-source = An import, the directory or the server
history-owner = Owned by { $name }
history-allowed = Shared with { $names }
history-allowed-pushed = Shared with { $names }, and put on their shelf
history-unallowed = Rule removed for { $names }
history-undenied = No longer hidden from { $names }
history-pushed = Put on the shelf of { $names }
history-offered = Only offered to { $names }
history-unchanged = Saved without a change.

## The audit trail

audit-count =
    { $count ->
        [one] { $count } entry
       *[other] { $count } entries
    }
audit-entry = Entry { $count }
audit-search = Resource or person
audit-vague = Too many names match
audit-vague-hint = Type more of the name.
audit-actor = Done by
audit-from = From
audit-to = To
audit-topic = Kind of entry
audit-topic-all = All entries
audit-topic-flagged = Flagged for review
audit-topic-sharing = Sharing and owners
audit-topic-resources = Resources
audit-topic-directory = Directory and roles
audit-topic-credentials = Sign-in and keys
audit-topic-agents = Agents and approvals
audit-topic-reads = What agents read
audit-only-this = Show only this resource
audit-one-resource = These are the entries of one resource.
audit-all-resources = Show all resources
audit-no-matches = Try other dates, or fewer filters.
audit-checkpoint = Checkpoint
audit-checkpoint-hint = A signed file to keep elsewhere. It reveals any later change to the trail.
audit-by-key = A service key or an agent
audit-by-system = A command or the server
audit-flag-self_grant = Changed their own access
audit-flag-sign_in_control = Affects who can sign in
audit-flag-everyone_grant = Gave everyone a capability
audit-flag-restored = Later changes were undone
audit-flag-trail_cut = Sealed entries were lost
audit-recorded = Recorded as
audit-credential = Credential
audit-hash = Hash
audit-unsealed = Not sealed yet
audit-before = Before
audit-after = After
audit-states = Before and after
audit-download-entry = Too long to show here. Download this entry
audit-added = { $field } added: { $names }
audit-removed = { $field } removed: { $names }
audit-inherited = Took the denies of { $name }, who had this email address before
audit-address-cleared = Its server’s address, its keys and people’s consent ended with the change of owner
audit-yes = Yes
audit-no = No
audit-field-name = Name
audit-field-email = Email
audit-field-department = Department
audit-field-groups = Groups
audit-field-roles = Roles
audit-field-capabilities = Capabilities
audit-field-suspended = Suspended
audit-field-disabled = Disabled
audit-field-only = Only to its outlets
audit-field-to = Outlets
audit-field-locale = Language
audit-field-timezone = Time zone

## A restore from a backup

audit-restored-to = Everything went back to { $time }
audit-restored-moved = Restored as a move, so credentials and waiting work were kept
audit-restored-credentials = Tokens, sessions and keys ended: { $count }
audit-restored-approvals_cancelled = Waiting requests cancelled: { $count }
audit-restored-approvals_unknown = Approved actions whose outcome is unknown: { $count }
audit-restored-app_connections = People’s connections to apps ended: { $count }
audit-restored-deliveries = Waiting messages cancelled: { $count }

## An action is a noun and a verb

audit-action = { $noun } { $verb }
audit-noun-resource = Resource
audit-noun-sharing = Sharing
audit-noun-owner = Owner
audit-noun-source = Source
audit-noun-document = Document
audit-noun-statement = Statement
audit-noun-person = Person
audit-noun-group = Group
audit-noun-department = Department
audit-noun-role = Role
audit-noun-scim_user = SCIM user
audit-noun-user_type = User type
audit-noun-token = Token
audit-noun-session = Session
audit-noun-sign_in_link = Sign-in link
audit-noun-key = Service key
audit-noun-agent_token = Agent token
audit-noun-sign_in = Single sign-on
audit-noun-account = Account
audit-noun-first_admin = First admin
audit-noun-agent = Agent
audit-noun-manifest = Agent settings
audit-noun-connection = Connection to an app
audit-noun-tool_policy = Tool setting
audit-noun-grant = Consent
audit-noun-approval = Request
audit-noun-action = Action
audit-noun-outlets = Outlets
audit-noun-outlet = Outlet
audit-noun-setting = Setting
audit-noun-model = Model
audit-noun-knowledge = Knowledge
audit-noun-audit = Audit trail
audit-noun-store = Backup
audit-noun-deny = Deny rules
audit-verb-unasked_changed = for calls without asking changed
audit-verb-inherited = inherited
audit-verb-address_cleared = disconnected from its server
audit-verb-created = created
audit-verb-updated = updated
audit-verb-changed = changed
audit-verb-deleted = deleted
audit-verb-added = added
audit-verb-replaced = replaced
audit-verb-attached = attached
audit-verb-removed = removed
audit-verb-pinned = pinned
audit-verb-unpinned = unpinned
audit-verb-linked = linked
audit-verb-taken_down = taken down
audit-verb-restored = restored
audit-verb-requested = made
audit-verb-approved = approved
audit-verb-denied = declined
audit-verb-expired = expired
audit-verb-cancelled = cancelled
audit-verb-ended = ended
audit-verb-read = read by an agent
audit-verb-interrupted = interrupted
