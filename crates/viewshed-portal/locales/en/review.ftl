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
select-every-page = Select all { $count }, on every page
transfer = Transfer selected
transfer-to = New owner
transfer-none = Select at least one resource.
transfer-confirm =
    { $count ->
        [one] Transfer { $count } resource to { $name }?
       *[other] Transfer { $count } resources to { $name }?
    }
transfer-detail = The previous owner keeps only what a rule gives them. Every rule stays.
transfer-opens = { $name } will be able to open, edit and share these, private ones included.
transfer-opens-some = { $name } will be able to open, edit and share { $count } of them.
transfer-hidden =
    { $count ->
        [one] A rule hides “{ $names }” from { $name }. As its owner they still could not open or edit it.
       *[other] Rules hide { $count } of them from { $name }: { $names }. As their owner they still could not open or edit them.
    }
transfer-agents =
    { $count ->
        [one] “{ $names }” is an agent. If it runs on its own server, it loses that address, its token and what people granted it, and stops until { $name } sets it up again.
       *[other] { $count } are agents: { $names }. Any that runs on its own server loses that address, its token and what people granted it, and stops until { $name } sets it up again.
    }
transfer-owned =
    { $count ->
        [one] One more belongs to { $name } already.
       *[other] { $count } more belong to { $name } already.
    }
transfer-gone =
    { $count ->
        [one] One more was deleted or handed on meanwhile, and is left out.
       *[other] { $count } more were deleted or handed on meanwhile, and are left out.
    }
transfer-anyway =
    { $count ->
        [one] Transfer anyway
       *[other] Transfer all { $count }
    }
transfer-only-open =
    { $count ->
        [one] Transfer the other one
       *[other] Transfer the other { $count }
    }
transfer-inactive = { $name } is suspended or disabled, and could open nothing. Choose an active person.
transfer-all-owned = What you selected belongs to { $name } already.
transfer-all-gone = What you selected was deleted or handed on meanwhile. Reload the page.
transfer-done =
    { $count ->
        [one] { $count } resource now belongs to { $name }
       *[other] { $count } resources now belong to { $name }
    }
