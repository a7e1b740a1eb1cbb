## The inventory

any-level = Any visibility
any-owner = Any owner
owner-inactive = Owner is inactive
hidden-from-names = Hidden from { $names }
export-csv = Export CSV
inventory-empty = Nobody has made anything yet
inventory-empty-hint = Every resource will be listed here with its rules, whoever can see it.

## One person

person-sees-start = See through someone’s eyes
person-sees-start-hint = Pick a person to list everything that they can see, with the rule behind each.
person-sees-count =
    { $count ->
        [one] { $name } can see { $count } resource
       *[other] { $name } can see { $count } resources
    }
person-sees-nothing = { $name } can see nothing here
person-sees-nothing-hint = They are inactive, or nothing of this type is shared with them.

## Leavers

leavers-title = Hand over what someone owns
leavers-lead = What a leaver shared keeps working, but someone has to look after it.
leavers-pick = Who is leaving?
leavers-empty = Nothing to hand over
leavers-empty-hint = No resource here needs a new owner.
select-all = Select all on this page
transfer = Transfer selected
transfer-to = New owner
transfer-none = Select at least one resource.
transfer-confirm =
    { $count ->
        [one] Transfer { $count } resource to { $name }?
       *[other] Transfer { $count } resources to { $name }?
    }
transfer-detail = They will be able to open, edit and share these, private ones included. The previous owner keeps only what a rule gives them. Every rule stays.
transfer-done =
    { $count ->
        [one] { $count } resource now belongs to { $name }
       *[other] { $count } resources now belong to { $name }
    }
