## People

people-search = Search by name or email
people-any = Any status
person-active = Active
person-inactive = Inactive
person-suspended = Suspended
person-disabled = Disabled
person-disabled-hint = Your identity provider has disabled this account. It can be enabled only there.
person-new = Add a person
person-sees = What they can see
person-add-group = Add to a group
person-no-groups = They are in no group.
person-roles-hint = Besides Member, and the roles of their groups.
person-suspend = Suspend
person-suspend-named = Suspend { $name }?
person-suspend-hint = Their sessions and tokens end for good. What they own and share stays.
person-restore = Lift the suspension
person-restore-hint = They can sign in again. Their old sessions and tokens stay ended.
person-remove = Remove for good
person-remove-named = Remove { $name } for good?
person-remove-hint = Their personal memory is erased, and their resources are left without an owner.

## Groups and departments

units-search-group = Search groups
units-search-department = Search departments
unit-new-group = New group
unit-new-department = New department
units-empty-group = There are no groups yet
units-empty-department = There are no departments yet
units-empty-hint-group = A group lets people share with, or hide from, many colleagues at once.
units-empty-hint-department = Each person is in at most one. People can share with a whole department.
unit-source-scim = From SCIM
unit-source-claim = From sign-in
unit-outside = Your identity provider keeps this group’s name and members. Change them there.
unit-delete-detail = Its members lose what was shared with it, and any roles that it gave. What is hidden from it stays hidden from them.
group-roles-hint = Every member holds these.
members-search = Search members
members-empty = Nobody is in it yet
members-empty-hint = Rules that name it apply to people as soon as they are added.
member-add = Add a member
member-added = Added
member-removed = Removed
member-remove = Remove { $name } from { $unit }?
member-remove-detail = They lose what is shared with it, and may see what is hidden from it.
member-move = Move them to { $unit }?
member-move-detail = A person has one department, so they leave their current one and lose what is shared with it.

## Roles

roles-title = What people may do
roles-lead = A role grants capabilities. No role, not even Admin, makes a resource visible.
person-group-roles = Roles through groups
person-role-through = Through { $groups }
person-no-group-roles = None of their groups carries a role.
roles-save = Save roles
role-new = New role
role-built-in = Built in
role-fixed = This built-in role cannot be changed. For another mix, make a new role.
role-about-member = Held by everyone
role-about-admin = Every capability
role-about-compliance = Reviews and changes any sharing, and reads the audit trail
role-about-auditor = Reads the inventory and the audit trail
role-delete-detail = Every person and group that has it loses its capabilities.
role-resources = Resources
role-resources-hint = Manage means editing any that they can see, and putting their shares on people’s shelves.
role-holders =
    { $count ->
        [one] Given to { $count } person
       *[other] Given to { $count } people
    }
role-holders-hint = Give it on a person’s or a group’s page. Those who have it through a group are not listed.
capabilities-count =
    { $count ->
        [one] { $count } capability
       *[other] { $count } capabilities
    }
capability-create = Create
capability-manage = Manage
capability-publish_org = Share with everyone
capability-visibility-manage = Manage all sharing
capability-directory-manage = Manage the directory
capability-audit-read = Read the audit trail
capability-settings-manage = Manage system settings
capability-hint-visibility-manage = Change any resource’s rules and owner. They could share one with themselves, which the audit trail flags.
capability-hint-directory-manage = People, groups, departments and roles, within their own capabilities.
capability-hint-audit-read = Also the inventory, and who can see what. It changes nothing.
capability-hint-settings-manage = Sign-in, invitations, service keys and models. They control who signs in as whom.
capability-of = { $type }: { $verb }
