# The sentences with which the server refuses, word for word: `causes.js` knows a refusal by them.
# A test fails on one that is missing. Parts named action, cause, field, noun or verb are looked up
# here in turn.

## Text, names and numbers

cause-over-limit-characters = { $field } is over the limit of { $most } characters
cause-holds-nul-character = { $field } holds a NUL character
cause-empty = { $field } is empty
cause-holds-line-break-control = { $field } holds a line break or control character
cause-not-capability = { $text } is not a capability
cause-not-id-use-1 = { $text } is not an id: use 1 to { $most } of A-Z a-z 0-9 _ . : @ -
cause-not-time-from-1970 = { $text } is not a time from 1970 on with its offset, such as 2026-01-05T09:00:00Z
cause-past = { $field } is in the past
cause-must-from-to = { $field } must be from { $least } to { $most }
cause-must-whole-number = it must be a whole number
cause-must-whole-number-from = it must be a whole number from { $least }
cause-must-whole-number-from-to = it must be a whole number from { $least } to { $most }
cause-must-smaller-whole-number = it must be a smaller whole number
cause-must-number = it must be a number
cause-must-text = it must be text
cause-must-list = it must be a list
cause-must-object = it must be an object
cause-must-true-false = it must be true or false
cause-must-not = it must be { $wanted }, not { $given }
cause-row = row { $number }
cause-line = line { $number }
cause-page = page { $number }
cause-more = and { $number } more

## What needs a capability

cause-needs-capability = { $action } needs the capability { $capability }
cause-changing-someone-email = changing someone's email
cause-taking-someone-out-deny = taking someone out of a { $noun } that a deny rule names
cause-adding-address-again-outside = adding this address again outside { $name }, which a deny names,
cause-removing = removing { $name }
cause-suspending = suspending { $name }
cause-reinstating = reinstating { $name }
cause-editing-role = editing this role
cause-deleting-role = deleting this role
cause-role = { $verb } the role { $role }
cause-giving = giving
cause-taking-away = taking away
cause-sharing-with-everyone = sharing with everyone
cause-dropping-deny-rule = dropping a deny rule
cause-creating = creating this
cause-managing-models = managing models
cause-reading-audit-trail = reading the audit trail
cause-listing-service-keys = listing service keys
cause-making-service-key = making a service key
cause-revoking-service-key = revoking a service key
cause-inviting-someone = inviting someone
cause-changing-directory = changing the directory
cause-filtering-by-anything-but = filtering by anything but name
cause-asking-who-signed = asking who has signed in
cause-reading-roles = reading roles
cause-exporting-people = exporting people
cause-importing-people = importing people
cause-listing-user-types = listing user types
cause-mapping-user-type = mapping a user type
cause-mapping-type-to-group = mapping a type to a group with this role
cause-changing-owner = changing the owner
cause-without-audit-read-inventory = without audit.read, the inventory
cause-reading-refused-sign-ins = reading refused sign-ins
cause-managing-sign = managing sign-in
cause-you-may-not-resource = you may not { $verb } this resource
cause-open = open
cause-edit = edit
cause-manage-sharing = manage the sharing of
cause-review-sharing = review the sharing of
cause-your-roles-do-not = your roles do not open this part of the portal

## The directory

cause-person = person
cause-group = group
cause-department = department
cause-not-email-address = { $email } is not an email address
cause-not-email-address-give = { $email } is not an email address: give just one
cause-already-email = { $email } is already the email of { $name }
cause-locale-not-language-tag = locale { $locale } is not a language tag such as en or vi-VN
cause-not-time-zone-such = { $zone } is not a time zone such as Asia/Ho_Chi_Minh
cause-person-most-groups = a person can be in at most { $most } groups
cause-most-roles-given = at most { $most } roles can be given
cause-new-person-needs-name = a new person needs a name
cause-new-person-needs-email = a new person needs an email
cause-new-role-needs-name = a new role needs a name
cause-new-group-department-needs = a new group or department needs a name
cause-department-carries-no-roles = a department carries no roles
cause-person-removed-made-anew = person { $id } is removed and made anew in one go
cause-role-deleted-made-anew = role { $id } is deleted and made anew in one go
cause-only-deleted-group-department = only a deleted group or department has former members
cause-built-role-cannot = the built-in role { $role } cannot be { $verb }
cause-changed = changed
cause-deleted = deleted
cause-was-deleted-its-id = { $noun } { $id } was deleted, and its id is never used again
cause-group-comes-from-change = group { $name } comes from { $noun }; change it there
cause-viewshed-own-directory = Viewshed's own directory
cause-sign-claims = sign-in claims
cause-group-kept-by-your = group { $name } is kept by your identity provider
cause-most-user-types-mapped = at most { $most } user types can be mapped

## Spreadsheets

cause-workbook = workbook
cause-new-here-needs-name = { $email } is new here, and needs a name
cause-also-row-with-other = { $email } is also in row { $number }, with other values
cause-would-leave-which-deny = { $email } would leave { $units }, which a deny rule names, and could then see what it hides; correct the cell, or import with --lift-denies (lift_denies=true over HTTP)
cause-file-makes-most-groups = a file makes at most { $most } groups and departments
cause-file-holds-most-people = a file holds at most { $most } people
cause-by-line-import-changes = by this line the import changes more than one request may; send it in smaller parts, or use the command `viewshed import`
cause-file-most-rows-empty = a file has at most { $most } rows, empty ones included
cause-holds-formula-with-no = { $field } holds a formula with no result; open the file in Excel, and save it
cause-holds-formula-error = { $field } holds the formula error { $cell }
cause-not-one-plain-email = { $cell } is not one plain email address
cause-guest-sign-name-give = { $cell } is a guest's sign-in name; give their own email address
cause-two-columns-mean-remove = two columns mean { $field }; remove or rename one, such as { $heading }
cause-neither-text-nor-xlsx = this is neither text nor an .xlsx workbook; save it as .xlsx without a password, or as CSV UTF-8
cause-not-xlsx-workbook-save = this is not an .xlsx workbook; save it as one, or as CSV UTF-8
cause-over-mib-quotation-mark = it is over { $most } MiB, or a quotation mark opens here and never closes
cause-quotation-mark-opens-here = a quotation mark opens here and never closes
cause-more-cells-than-header = it has more cells than the header; put quotes around a cell that holds { $separator }
cause-there-no-people-below = there are no people below the header
cause-no-row-among-first = no row among the first { $most } is a header with an "email" column; the columns are { $columns }
cause-over-cells = it has over { $most } cells
cause-over-mib = it is over { $most } MiB
cause-several-s-called-rename = several { $noun }s are called { $name }; rename all but one of them first
cause-no-name-leave-cell = { $name } is no name; leave the cell empty
cause-separate-groups-with = separate the groups in { $name } with ; or |
cause-nearly-spell-them-alike = { $name } is nearly { $near }; spell them alike or, if they differ, create it first
cause-sheets-both-list-people = the sheets { $first } and { $second } both list people; hide or delete one, and import each by itself
cause-workbook-over = the workbook has over { $most }
cause-workbook-over-mib-text = the workbook has over { $most } MiB of text
cause-workbook-over-mib-unpacked = the workbook has over { $most } MiB, unpacked
cause-workbook-over-sheets = the workbook has over { $most } sheets
cause-workbook-over-parts-part = the workbook has over { $most } parts, or a part with an overlong name
cause-workbook-over-merged-cells = the workbook has over { $most } merged cells
cause-cell-workbook-over-mib = a cell of the workbook is over { $most } MiB

## Resources and their files

cause-id-me-address-person = the id "me" is the address of a person's own memory
cause-resource-type-which-cannot = resource { $id } is of type { $type }, which cannot change
cause-resource-have-allow-deny = a resource can have { $allows } allow and { $denies } deny rules; use groups
cause-only-allow-rule-pushed = only an allow rule can be pushed
cause-ask-for-most-ids = ask for at most { $most } ids
cause-artifact-most-mib = an artifact can be at most { $most } MiB
cause-prompt-have-most-arguments = a prompt can have at most { $most } arguments
cause-zip-no-skill-md = the ZIP has no SKILL.md
cause-zip-holds-twice = the ZIP holds { $path } twice
cause-skill-md-not-utf = SKILL.md is not UTF-8 text; save it as UTF-8
cause-not-part-skill-zip = { $path } is not part of the skill; zip one skill's folder
cause-link-path-leaves-skill = { $path } is a link, or a path that leaves the skill's folder
cause-file-path = a file's path
cause-skill-hold-files-mib = a skill can hold { $files } files and { $most } MiB
cause-must-start-with-its = it must start with its name and description between two --- lines
cause-front-matter-over-kib = the front matter is over { $most } KiB
cause-needs-line-such-as = it needs a line such as `description: What it does, and when to use it`
cause-write-as-name-value = write it as `name: value`, indented with spaces, and put double quotes around a value that holds `: ` or starts with a symbol
cause-given-twice-keep-one = { $key } is given twice; keep one
cause-over-entries = the { $noun } has over { $most } entries
cause-file-not = this file is not a { $noun }
cause-needs-password-save-copy = the { $noun } needs a password; save a copy without one
cause-compressed-unusual-way-save = the { $noun } is compressed in an unusual way; save it as one file, with Deflate
cause-damaged-incomplete-save-download = the { $noun } is damaged or incomplete; save or download it again

## Knowledge

cause-file-name-no-extension = The file's name has no extension.
cause-files-ending-not-read = Files ending in .{ $extension } are not read.
cause-file-not-text = The file is not text.
cause-file-needs-password-to = The file needs a password to open. Save a copy without one.
cause-file-holds-no-text = The file holds no text. If it is a scan, run text recognition (OCR) on it first.
cause-use-pdf-docx-pptx = { $cause } Use PDF, an Office or OpenDocument file, a message, HTML, Markdown, CSV, JSON or plain text.
cause-file-could-not-read = The file could not be read: { $cause }.
cause-file-over-limit-mib = The file is over the limit of { $most } MiB.
cause-more-than-passages-so = it has more than { $most } passages, so split it into several files
cause-reading-took-over-seconds = reading it took over { $most } seconds
cause-expands-to-over-mib = it expands to over { $most } MiB of text
cause-crashed-reader-needed-over = it crashed the reader, or needed over { $most } GiB of memory
cause-damaged-detail = it is damaged ({ $cause })
cause-breaks-off = it breaks off
cause-part-breaks-off = a part breaks off
cause-part-missing = { $part } is missing
cause-sheet-missing = a sheet is missing
cause-some-text-missing = some of its text is missing
cause-formatting-missing = its formatting is missing
cause-holds-no-document = it holds no document
cause-not-file-whatever-name = it is not a .{ $extension } file, whatever its name
cause-binary-workbooks-not-read = Binary workbooks are not read.
cause-unpacked-over-mib = unpacked, it is over { $most } MiB, or has a part over { $part } MiB
cause-nests-over-levels = it nests over { $most } levels deep
cause-table-more-than-columns = a table has more than { $most } columns or { $cells } cells
cause-quotation-mark-never-closed = a quotation mark on line { $line } is never closed
cause-damaged-or-not-image = it is damaged, or is not an image
cause-image-damaged-too-large = the image is damaged, or too large to recognise
cause-not-valid-json-document = it is not valid JSON ({ $cause })
cause-no-mail-headers = it has no mail headers
cause-text-sealed-signature = its text is sealed inside its signature
cause-damaged-or-not-outlook = it is damaged, or is not an Outlook message
cause-page-over-characters = a page has over { $most } characters
cause-damaged-no-page-opens = it is damaged, and none of its pages can be opened
cause-encrypted-way-not-read = it is encrypted in a way that is not read
cause-damaged-or-not-pdf = it is damaged, or is not a PDF
cause-damaged-breaks-off = it is damaged, and breaks off
cause-dynamic-xfa-form = it is a dynamic XFA form, so print it to a PDF first
cause-page-unpacks-over-mib = a page unpacks to over { $most } MiB
cause-synced-delete-sharepoint-remove = it is synced: delete it in SharePoint, or remove its source
cause-knowledge-bases-names-over = knowledge_bases names over { $most } bases
cause-base-have-most-sources = a base can have at most { $most } sources
cause-url-must-https-address = url must be the https address of a site, a library or a folder
cause-microsoft-refused-tenant-client = Microsoft refused the tenant, client id or secret ({ $code }).
cause-app-registration-may-not = The app registration may not read this site. Check its consent and its site grant.
cause-sharepoint-nothing-address = SharePoint has nothing at this address.
cause-app-registration-may-not-see = The app registration may not see who can read this folder, so its files are left out. Give it Sites.FullControl.All.
cause-sharepoint-keeps-asking-for = SharePoint keeps asking for the listing to start again.
cause-sharepoint-limiting-requests = SharePoint is limiting requests.
cause-microsoft-answered-with-status = Microsoft answered with status { $status }.
cause-microsoft-answer-was-not = Microsoft's answer was not understood: { $cause }.
cause-microsoft-could-not-reached = Microsoft could not be reached: { $cause }.

## Agents and conversations

cause-agent-does-not-request = this agent does not request the scope { $scope }
cause-only-whoever-started-conversation = only whoever started a conversation can { $action }
cause-rename = rename it
cause-delete = delete it
cause-add-people-to = add people to it
cause-remove-others-from = remove others from it
cause-base-have-most-outlets = a base can have at most { $most } outlets
cause-outlet-is-model-app-agent = an outlet is a model, a connected app or an agent with its own server
cause-conversation-have-most-people = a conversation can have at most { $most } people
cause-grace-seconds-most = grace_seconds can be { $most } at most
cause-agent-runs-on-model = an agent that runs on a model has no credentials
cause-only-sender-can-stop = only whoever sent a message can stop its answer
cause-unasked-goes-with-approval = unasked goes only with an approval
cause-unasked-apps-names-over = unasked_apps names over { $most } apps
cause-max-steps-from-to = relay.max_steps must be from 1 to { $most }
cause-agent-have-most-bindings = an agent can have at most { $most } bindings
cause-idempotency-key-was-used = this Idempotency-Key was used for another text
cause-messages-here-still-waiting = { $most } messages here are still waiting for the agent
cause-model-needs-name-url = a model needs a name, a url and a model

## Credentials and sign-in

cause-only-viewshed-key-create = only `viewshed key create` makes act_as and import keys
cause-key-needs-least-one = a key needs at least one scope
cause-service-key-cannot-make = a service key cannot make a sign-in link
cause-only-person-make-their = only a person can make their own token; a service key cannot
cause-mcp-audience-must-not = mcp_audience must not be the client ID, or an ID token would open MCP
cause-to-match-on-email = to match on the email claim, set match_by to email
cause-client-id-must-not = client_id must not be the MCP endpoint's address
cause-provider-metadata-keys-cannot = The provider's metadata and keys cannot be read from { $address }: { $cause }.
cause-give-issuer-exactly-as = Give the issuer exactly as the provider spells it: { $cause }.

## Connected apps

cause-app-header = that header cannot carry a secret
cause-app-word = give one word of up to { $most } letters, digits or dashes
cause-app-secret-not-shared = only one account for everyone has a secret
cause-app-client-not-oauth = only a sign-in with OAuth has a client
cause-app-client-without-id = give its client ID too
cause-app-wrong-auth = this app takes another kind of account
cause-app-changed = the app was changed meanwhile; reload the page
cause-app-wrong-state = you did not begin this sign-in, or it has run out; connect again
cause-app-wrong-issuer = the answer did not come from the app's sign-in service
cause-app-declined = access was declined at the app
cause-app-no-sign-in = the app offers no sign-in; an editor must choose another kind of account
cause-app-sign-in-unusable = the app's sign-in service cannot be used: { $cause }
cause-app-other-resource = the app's sign-in settings are for another address than the app's
cause-app-other-issuer = the app now names another sign-in service; an editor must start it afresh
cause-app-needs-client = the app's sign-in service takes only clients that were registered by hand
cause-app-not-registered = the app's sign-in service did not register Viewshed; an editor can give a client ID
cause-app-no-pkce = the app's sign-in service lacks PKCE with S256
cause-app-undescribed = the app's sign-in service did not describe itself as MCP requires
cause-app-sign-in-answered = the app's sign-in service answered { $code }
cause-app-no-token = the app's sign-in service gave no token
cause-app-not-renewed = the sign-in to the app could not be renewed in time
cause-app-no-editor = an editor of the app must connect their own account first
cause-app-wants-secret = the app wants a secret, and offers no sign-in
cause-app-secret-refused = the app did not accept its secret
cause-app-forbids = the app does not allow this for the account
cause-app-unreachable = the app could not be reached, or does not speak MCP over HTTP
cause-app-late = the app did not answer in time
cause-app-answer-large = the app's answer is over { $most } MiB or { $values } JSON values
cause-app-not-listed = the app did not list its tools
cause-app-list-endless = the app's list of tools did not come to an end
cause-app-tools-large = the app's tools are over { $most } MiB or { $values } JSON values
cause-app-first-tools = only the app's first { $most } tools are kept
cause-app-faulty-tools = these tools are left out for a faulty x-mcp-header: { $names }
cause-app-namesakes = only the first tool of each of these names is kept: { $names }

## The audit trail

cause-since-later-than-until = since is later than until
cause-action-takes-up-to = action takes up to { $most } names like sharing.changed
cause-position-from-0 = { $field } is a position, from 0
cause-over-names-match-give = over { $most } names match; give more of the name
cause-export-whole-leave-out = an export is whole: leave out limit, cursor and page

## Other servers

cause-address-not-valid-http = the address is not a valid http or https URL
cause-address-holds-user-name = the address holds a user name or password
cause-address-not-public-https = the address is not a public HTTPS one, and no --allow-egress covers it
cause-header-secret-holds-characters = a header or secret holds characters that HTTP cannot carry
cause-host-name-could-not = the host name could not be resolved
cause-connection-failed = the connection failed
cause-proxy-refused = the proxy could not be reached, or it refused the connection
cause-proxy-name-unresolved = the host name does not resolve on this server, and no --proxy-resolves covers it
cause-proxy-plain-http = plain HTTP goes through the proxy only to a HOST:PORT that --allow-egress names
cause-tls-handshake-failed-private = the TLS handshake failed; a private authority needs --ca-file
cause-server-did-not-answer = the server did not answer in time
cause-connection-broke-before-answer = the connection broke before the answer was complete
cause-answer-larger-than-bytes = the answer is larger than { $most } bytes
cause-expected-proxy = expected http://HOST:PORT or https://HOST:PORT, with any USER:PASSWORD@ percent-encoded
cause-expected-hosts = expected a domain, an address or a CIDR, without a port, or *
cause-expected-host-port-such = expected HOST:PORT, such as models.internal:8000, or a CIDR, such as 10.0.0.0/8
cause-certificate-authority-file-holds = the certificate authority file holds no usable PEM certificate
cause-no-trusted-certificates-were = no trusted certificates were found; install ca-certificates or give --ca-file

## Requests

cause-credential-not-valid-here = the credential is not valid here
cause-not-found = not found
cause-disk-full-so-nothing = the disk is full, so nothing was saved
cause-too-many-requests-slow = too many requests; slow down
cause-too-many-large-uploads = too many large uploads are under way; try again shortly
cause-body-over-limit = the body is over the limit of { $most }
cause-body-was-cut-off = the body was cut off, or came too slowly
cause-expected-json-object = expected a JSON object
cause-malformed-json-column = malformed JSON at column { $column }: { $cause }
cause-json-over-limit-values = the JSON is over the limit of { $most } values; send it in parts
cause-page-counts-from-1 = page counts from 1
cause-limit-must-from-1 = limit must be from 1 to { $most }
cause-give-either-cursor-page = give either cursor or page, not both
cause-cursor-not-from-list = the cursor is not from this list
cause-query-holds-nul-character = the query holds a NUL character
cause-query = in the query, { $cause }
cause-query-no-number = in the query, { $name } has no number
cause-request-with-viewshed-once = a request with this Viewshed-Once key was carried out before
cause-server-cannot-confirm-current = the server cannot confirm that it is current; try again shortly
cause-something-went-wrong-server = something went wrong; the server's log has the cause under this X-Request-Id
cause-request-did-not-come = the request did not come from this site; reload the page

## The API's fields, as people know them

api-field-name = the name
api-field-description = the description
api-field-email = the email
api-field-title = the title
api-field-text = the text
api-field-content-text = the text
api-field-q = the search
api-field-query = the search
api-field-url = the address
api-field-content-url = the address
api-field-secret = the key
api-field-content-header = the header
api-field-content-scheme = the word before the key
api-field-content-client_id = the client ID
api-field-content-client_secret = the client secret
api-field-content-secret = the secret
api-field-relay-url = the address
api-field-relay-instructions = the text of the instructions
api-field-expires_at = the expiry
api-field-interval_minutes = the interval in minutes
api-field-daily_messages = the daily limit
api-field-api_key = the API key
api-field-client_id = the client ID
api-field-client_secret = the client secret
api-field-tenant = the tenant
api-field-issuer = the issuer
api-field-scopes = the list of scopes
api-field-user_type = the user type
api-field-locale = the language
api-field-timezone = the time zone
api-field-groups = the list of groups
cause-no-vision = this agent cannot see images; attach a document, or type what the image says
cause-attachment-too-long = this file has too much text to attach; put it in a knowledge base
cause-attachments-no-room = this conversation has no room for more attachments; start a new one
cause-attachments-in-message = a message can have at most { $most } attachments
cause-attachment-unknown = an attachment is not in this conversation; attach the file again
cause-attachment-sent = this attachment has been sent, and goes when its conversation does
cause-retry-not-last = only a conversation's last question can be asked again
cause-retry-not-sender = only whoever sent a message can ask it again
cause-retry-done = this question has already been asked again
cause-search-words = a search can have at most { $most } words
cause-all-bases-played = only an agent that is played on a model can search all bases
