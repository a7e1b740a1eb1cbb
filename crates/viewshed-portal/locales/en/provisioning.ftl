## People from a spreadsheet

csv-import-title = People from a spreadsheet
csv-import-lead = Add or update many people at once. You see what would change before anything is saved.
csv-export = Export people
csv-choose = Choose a CSV or .xlsx file, or drop it here
csv-choose-hint = As saved by Excel or Google Sheets
csv-working = Checking the file
csv-columns = Columns
csv-columns-hint = In any order. A column that you leave out changes nothing, and nobody is removed.
csv-column-email = Required. People are matched by it. A user principal name will do.
csv-column-name = Required for someone new. First and last name may be two columns.
csv-column-department = By name, and created if new. An empty cell clears it.
csv-column-groups = Names separated by ; or |. They replace the groups that are kept here.
csv-column-locale = Such as en or vi.
csv-column-timezone = Such as Asia/Ho_Chi_Minh.
csv-in-step = The directory already says all that this file says. There is nothing to import.
csv-count-new = { $count } new
csv-count-changed = { $count } changed
csv-count-same = { $count } unchanged
csv-unsaved = not saved yet
csv-ignored = These columns are not used: { $names }
csv-new-departments = New departments: { $names }
csv-new-groups = New groups: { $names }
csv-new = New
csv-changed = Changed
csv-joins = joins { $names }
csv-leaves = leaves { $names }
csv-field-name = name: { $before } → { $after }
csv-field-locale = language: { $before } → { $after }
csv-field-timezone = time zone: { $before } → { $after }
csv-takes-denies = has the email of someone who left, so what was hidden from that person stays hidden
csv-not-set = not set
csv-ignored-sheets = These sheets have no email column, and are not used: { $names }
csv-faults = Nothing was imported. Correct these rows, and choose the file again.
csv-lifts =
    { $count ->
        [one] This file takes { $count } person out of a group or department that something is hidden from. They may then see it.
       *[other] This file takes { $count } people out of groups or departments that something is hidden from. They may then see it.
    }
csv-lift-row = Row { $row }: { $name } leaves { $names }
csv-lift-confirm = Stop hiding it from them
csv-lifts-changed = Nothing was imported, because the directory or a rule changed after the check. Look through the list again.
csv-apply =
    { $count ->
        [one] Import { $count } person
       *[other] Import { $count } people
    }
csv-imported = Imported

## SCIM

scim-title = Sync from your identity provider
scim-lead = With SCIM, joiners, leavers and groups arrive here by themselves.
scim-key-new = New SCIM key
scim-address = SCIM address
scim-address-hint = Give your provider this address, and a SCIM key as its bearer token.
scim-waiting = Nothing has arrived yet. People and groups are counted here once the first sync starts.
scim-counted = Only what your provider has sent is counted.
scim-users = People
scim-groups = Groups
scim-last-change = Last change
scim-name-entra = Microsoft Entra ID
scim-name-okta = Okta
scim-steps-entra = In your enterprise application, open Provisioning. Enter the address as Tenant URL and the key as Secret Token, and map objectId to externalId.
scim-steps-okta = In your app integration, turn on SCIM provisioning. Enter the address as the connector base URL, userName as the unique identifier, and the key under HTTP Header.
scim-catch-entra = Entra does not send the members of nested groups, so hiding something from a group misses them.
scim-catch-okta = Okta sends nothing when it suspends someone. Deactivate or unassign them, or suspend them here.

user-types-title = Groups by user type
user-types-lead = Providers send groups some time after people. A mapped user type takes effect with the person, so a contractor is never briefly an employee.
user-types-empty = No user type is mapped
user-types-empty-hint = If you hide things from contractors, map their user type to that group before the first sync.
user-type-new = Map a user type
user-type-value = Value of userType
user-type-hint = The group keeps its members. While it is mapped, only the user type moves people in or out.
user-type-is = userType is “{ $name }”
user-type-end-named = Stop mapping “{ $name }”?
user-type-end-detail = The group keeps its members, but new people of this type no longer join it. What is hidden from the group will not be hidden from them.
