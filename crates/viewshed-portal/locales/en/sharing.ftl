## Levels

visibility = Visibility
share = Share
level-everyone = Everyone
level-restricted = Restricted
level-private = Only you
level-private-other = Only the owner
level-nobody = Nobody
level-everyone-hint = Anyone in the organisation
level-restricted-hint = Only those you choose below
level-private-hint = Shared with nobody else
level-everyone-barred = Needs a role that may publish to everyone
level-private-barred = It has no owner, so nobody could see it

## The sharing sheet

sheet-title = Share “{ $name }”
sheet-reading = Still reading who it is shared with…
sheet-read-failed = The current sharing could not be read, so it cannot be changed yet.
sheet-allow = Can use it
sheet-allow-hint = People who join a listed group or department get it too.
sheet-allow-add = Add to Can use it
sheet-deny = Hidden from
sheet-deny-hint = This beats everything else, at every level.
sheet-deny-lasting = Once saved, only a compliance reviewer can remove it.
sheet-deny-add = Add to Hidden from
sheet-remove = Remove { $name }
sheet-show-all = Show all { $count }
sheet-locked = Locked
sheet-deleted-group = Deleted group. Still hidden from those who were in it
sheet-deleted-department = Deleted department. Still hidden from those who were in it
sheet-deleted-person = No longer in the organisation
sheet-arrival = How it reaches { $name }
sheet-offered = Offered
sheet-pushed = On their shelf
sheet-saved = Sharing saved
sheet-earlier-saved = Your earlier save did arrive. What you changed after it is not saved yet.
sheet-blocked-deny = Blocked by “Hidden from”
sheet-blocked-inactive = Blocked: inactive account
sheet-discard = Discard your changes?
sheet-discard-detail = The sharing will stay as it was.

impact-gain =
    { $count ->
        [one] { $count } person gains access
       *[other] { $count } people gain access
    }
impact-lose =
    { $count ->
        [one] { $count } person loses access
       *[other] { $count } people lose access
    }
impact-names =
    { $count ->
        [0] { $names }
       *[other] { $names } and { $count } more
    }
impact-none = Nobody gains or loses access today.

conflict-title = Somebody else changed the sharing while you were editing
conflict-kept = Your edits are kept on top of theirs. Check them, then save.
conflict-clash = Their change and one of yours cannot both be kept. Nothing of yours is saved yet.
conflict-chosen = Your choice and your other edits are shown below. Check them, then save.
conflict-nothing-left = This is what is saved now, and you have nothing more to save.
conflict-level = The level is now { $level }
conflict-owner = Owner: { $name }
conflict-allow-added = { $name } can now use it
conflict-allow-removed = { $name } is no longer listed under “Can use it”
conflict-allow-pushed = How it reaches { $name } changed
conflict-deny-added = It is now hidden from { $name }
conflict-deny-removed = It is no longer hidden from { $name }
clash-level = Who should be able to use it?
clash-rule = What should hold for { $name }?
clash-theirs = Keep theirs
clash-mine = Use mine
clash-unlisted = Not listed under “Can use it”

## Who can see it

audience-title =
    { $count ->
        [one] { $count } person can see it
       *[other] { $count } people can see it
    }
audience-lead = As of now, with every rule applied.
audience-empty = Nobody can see it
audience-empty-hint = It is hidden from everyone, or has no active owner and is not shared.
audience-why = Why
audience-explain = Explain
audience-explain-for = Explain for { $name }
audience-unseen = You can review its sharing, but its content is hidden from you.
reason-org_wide = Shared with everyone
reason-owner = Owns it

## The playground

playground-title = Why can, or can’t, someone see it?
playground-lead = Pick a person and try other rules. Nothing here is saved.
playground-rules = Rules
playground-org-wide = Shared with everyone
playground-reset = Reset
playground-trial = Only for this trial
playground-try-allow = Try a rule under Can use it
playground-try-deny = Try a rule under Hidden from
playground-pick = Pick a person
playground-pick-hint = The first step that answers ends the check.
playground-visible = { $name } can see it
playground-hidden = { $name } cannot see it
playground-failed = The check could not be run
playground-changed = The sharing has changed. These are its rules now.
playground-changed-kept = The sharing has changed. These are its rules now, with your trials on top.
playground-steps = The six steps
step-inactive = Is the person inactive?
step-missing = Is the resource missing?
step-deny = Is it hidden from them?
step-org_wide = Is it shared with everyone?
step-owner = Do they own it?
step-allow = Are they under “Can use it”?
step-no_match = Otherwise
outcome-passed = No
outcome-skipped = Not reached
outcome-visible = Visible
outcome-hidden = Hidden
why-inactive = Their account is inactive, so no rule is even read.
why-missing = It does not exist, which looks exactly like being hidden.
why-deny = A “Hidden from” rule matches, and that beats everything else.
why-org_wide = It is shared with everyone, and nothing hides it from them.
why-owner = They own it, and nothing hides it from them.
why-allow = A “Can use it” rule matches, and nothing hides it from them.
why-no_match = No rule lets them see it.

lesson-lead = Six questions decide who sees what, and the first that answers ends it. Try them on an imaginary company, where Maya has built an agent called Quote Builder.
lesson-exists = Quote Builder exists
lesson-maya = Sales · the owner
lesson-linh = Sales
lesson-tom = Sales · Contractors
lesson-jonas = Engineering
lesson-alex = IT · administrator
lesson-sam = Sales · suspended

## Warnings and reasons

warning-hides_from_self = This hides it from you too. Once saved, you will not be able to open it.
warning-empty_group = { $name } has no members, so this hides it from nobody yet.
warning-binding_hidden =
    { $count ->
        [one] { $count } person who can use this agent cannot see “{ $name }”, and will get nothing from it.
       *[other] { $count } people who can use this agent cannot see “{ $name }”, and will get nothing from it.
    }
warning-binding_hidden_some = Some people who can use this agent cannot see “{ $name }”, and will get nothing from it.
reason-allow = Shared with { $names }
audience-no-match = Nobody by that name can see it.
playground-try = Try a person, group or department
