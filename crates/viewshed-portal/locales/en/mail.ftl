## The mail

mail-link-subject = Your link to sign in to Viewshed ({ $org })
mail-link-body =
    Hello { $name },

    Open this link to sign in to Viewshed ({ $org }). It works once, within an hour:

    { $link }

    If you did not ask for it, you can ignore this mail. Do not forward it: whoever has the link can sign in as you.
mail-invitation-subject = You are invited to Viewshed ({ $org })
mail-invitation-body =
    Hello { $name },

    You are invited to Viewshed ({ $org }), where your organisation shares its AI agents, prompts and knowledge. Open this link to sign in. It works once, within seven days:

    { $link }

    Do not forward this mail: whoever has the link can sign in as you. There is no password. Whenever you need a new link, ask for one at { $page }

## Asking for a link

ask-email = Your work email
ask-link = Email me a sign-in link
ask-hint = There are no passwords here. If you have never been invited, ask your administrator first.
asked-title-sent = Check your email
asked-sent = If that address belongs to someone who was invited or has signed in before, a link is on its way. It works once, within an hour. If nothing comes, look among your spam, or ask your administrator.
asked-title-limited = Too many requests
asked-limited = No new link was sent. Use one that you were sent in the last hour, or try again in a quarter of an hour.
asked-title-invalid = That is not an email address
asked-invalid = Give one address, such as name@example.com.
asked-title-off = Links are not mailed here
asked-off = Sign in another way, or ask your administrator.
asked-back = Back to signing in

## Invitations

tab-invitations = Invitations
invitations-title = People who have never signed in
invitations-lead = An invitation’s link works once, within seven days.
invitations-no-mail = This server sends no mail, so make each person a link and pass it on yourself. To mail invitations and sign-in links, start it with --smtp-url and --mail-from.
invitations-beside = Mail links although single sign-on is on
invitations-beside-hint = Whoever can read a person’s mail can then sign in as them, without your identity provider’s checks. People whose groups come from sign-in claims never get a link.
invitations-selected = Invite selected
invitations-everyone = Invite everyone ({ $count })
invitations-everyone-title =
    { $count ->
        [one] Mail an invitation to { $count } person?
       *[other] Mail an invitation to { $count } people?
    }
invitations-everyone-detail = It goes to every active person who has never signed in, whatever this list’s filter. Their earlier links stop working.
invitations-send = Send
invitations-queued = Queued. The list shows each as it goes out.
invitations-empty = Everyone has signed in
invitations-empty-hint = People whom you add to the directory will be listed here until they do.
invitation = Invitation
invitation-any = Any state
invitation-of = Invited { $date }
invitation-link = Make a link
invitation-link-for = Make a link for { $name }
invitation-not_invited = Not invited
invitation-queued = Waiting to be sent
invitation-sent = Sent
invitation-link_made = Link made
invitation-expired = Link has ended
invitation-failed = Refused
invitation-cancelled = Not sent
audit-noun-invitation = Invitation
audit-field-mailed_links = Mailed links beside single sign-on
error-mail_not_configured = This server was started without a mail server, so it sends no mail.
error-mailed_links_off = Single sign-on is on, and mailed links have not been turned on beside it.
cause-invitees = choose either some people or everyone
