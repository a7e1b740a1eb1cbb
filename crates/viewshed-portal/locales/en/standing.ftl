## Standing denies

tab-standing = Standing denies
standing-lead = Hide all that one department or group shares from another, today and from now on.
standing-empty = No standing deny yet
standing-empty-hint = For example: nothing of Finance’s ever reaches contractors.
standing-new = New standing deny
standing-owners = What is owned by people in
standing-owners-hint = Leave it empty for everything, whoever owns it.
standing-deny = Is hidden from
standing-types = For these types
standing-preview = Preview
standing-create = Create standing deny
standing-says = Nothing of { $owners } reaches { $deny }
standing-says-all = Nothing reaches { $deny }
standing-nobody-loses = Nobody loses access today.
standing-gets-rule =
    { $count ->
        [one] { $count } shared resource gets the rule
       *[other] { $count } shared resources get the rule
    }
standing-lost-by = lost by { $count }
standing-skipped =
    { $count ->
        [one] { $count } resource is skipped, since its owner would lose it
       *[other] { $count } resources are skipped, since their owners would lose them
    }
standing-lasting = Whatever is shared later gets the rule too. Deleting the standing deny does not take its rules back.
standing-made = The standing deny is in force
standing-begun = The standing deny is saved, and its rules are still being written
standing-pending = Writing its rules: { $count } to go
standing-exceptions = Dropped by a reviewer from { $count }
standing-delete = Delete this standing deny?
standing-delete-detail = What it has hidden stays hidden. What is shared from now on gets no rule.
standing-origin = Standing deny on what { $name } shares
standing-origin-all = Standing deny on all that is shared
standing-origin-earlier = Written by a standing deny
audit-noun-standing_deny = Standing deny
audit-field-except = Exceptions
cause-making-standing-deny = making a standing deny
cause-deleting-standing-deny = deleting a standing deny
cause-managing-standing-denies = managing standing denies
cause-standing-not-people = a standing deny names departments and groups, not people
cause-standing-same-groups = a standing deny hides nothing from its owner, so choose two different groups
cause-standing-no-type = a standing deny needs at least one type
cause-standing-too-many = there can be at most { $most } standing denies

## Access that ends

ends-toggle = End date for { $name }
ends-last-day = Last day
ends-last-day-for = Last day for { $name }
ends-last-day-on = Last day { $date }
ends-at = ends { $time }
ends-person = Last day (optional)
ends-person-hint = They are suspended when that day ends.
conflict-allow-until = The end date for { $name } changed
history-ends = Access for { $names } ends { $time }
history-endless = Access for { $names } no longer ends
history-ended = Access for { $names } ended
audit-field-ends_at = End of access
csv-column-ends_at = Their last day, such as 2027-03-31. They are suspended when it ends. An empty cell clears it.
csv-field-ends_at = end of access: { $before } → { $after }
csv-suspends = is suspended at once
csv-suspending =
    { $count ->
        [one] { $count } person’s last day has passed, so they will be suspended at once.
       *[other] The last day of { $count } people has passed, so they will be suspended at once.
    }
cause-changing-end-date = changing the end date of { $name }
cause-deny-never-ends = a deny rule never ends, so it takes no until
cause-end-has-passed = an allow rule's end has passed; choose a later one
cause-not-an-end-date = { $cell } is not an end date such as 2027-03-31
cause-ambiguous-date = { $cell } could be { $one } or { $other }; write it as one of those
