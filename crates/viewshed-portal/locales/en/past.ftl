## Who could see it then

tab-past = Earlier dates
past-link = On an earlier date
past-search = Search for a resource or a person
past-day = Date
past-time = Time
past-time-hint = Without a time, a date means the end of that day.
past-other = Ask about another
past-deleted = Since deleted
past-removed = Since removed
past-as-of = As of { $time }, with the names of that time.
past-audience =
    { $count ->
        [0] Nobody could see “{ $name }”
        [one] { $count } person could see “{ $name }”
       *[other] { $count } people could see “{ $name }”
    }
past-inventory =
    { $count ->
        [0] They could see nothing
        [one] They could see { $count } resource
       *[other] They could see { $count } resources
    }
past-start = Who could see it then?
past-hint-start = Search for a resource or a person, and choose a date. Deleted resources, earlier names of resources and removed people are found too.
past-unmatched = Nothing has that name
past-hint-unmatched = Try a part of the name. A removed person is found by name, and not by email.
past-vague = Too many names match
past-hint-vague = Type more of the name.
past-future = Choose a time that has passed
past-hint-future = The audit trail knows only what has happened.
past-absent = It did not exist then
past-hint-absent = It was made later, or had already been deleted. Try another date.
cause-at-future = at is in the future; ask about a time that has passed
cause-at-needs-person = at needs visible_to: name the person to ask about
