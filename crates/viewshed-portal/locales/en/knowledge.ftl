## Bases and search

knowledge-lead = Search every document that has been shared with you, and nothing else.
knowledge-search-all = Search all knowledge
knowledge-search-base = Search this knowledge base
knowledge-empty = No knowledge bases yet
knowledge-empty-hint = Those that you create, or that are shared with you, appear here.
knowledge-hits = Search results
knowledge-no-hits = Try other words, with or without accents.
knowledge-contents = Contents
contents-documents = Documents
contents-statements = Statements
contents-sources = Sources
place-page = Page { $name }
place-slide = Slide { $name }
place-sheet = Sheet { $name }
place-section = § { $name }
reader-earlier = Read what comes before
reader-later = Read on

## Documents

documents-count =
    { $count ->
        [one] { $count } document
       *[other] { $count } documents
    }
passages-count =
    { $count ->
        [one] { $count } passage
       *[other] { $count } passages
    }
documents-drop = Drop files here, or choose them
documents-drop-hint = PDF, Office, OpenDocument, web pages, mail, text or scans, up to 50 MiB each
documents-limit = A file can be at most 50 MiB.
documents-empty = No documents yet
documents-empty-hint = The people who edit this knowledge base can add some.
documents-replace = Replace
documents-replace-title =
    { $count ->
        [one] Replace { $count } document?
       *[other] Replace { $count } documents?
    }
documents-replace-detail = Already here: { $names }. The old text is lost, and links to its passages stop working.
uploads = Uploads
document-added =
    { $count ->
        [one] Added, as { $count } passage
       *[other] Added, as { $count } passages
    }
document-unread =
    { $count ->
        [one] Page { $pages } has not been read: it is a scan or a picture.
       *[other] Pages { $pages } have not been read: they are scans or pictures.
    }
document-has-scans =
    { $count ->
        [one] { $count } scanned page has not been read
       *[other] { $count } scanned pages have not been read
    }
knowledge-pending =
    { $count ->
        [one] { $count } document is being read in the background. Until then, searches may miss some of it.
       *[other] { $count } documents are being read in the background. Until then, searches may miss some of them.
    }
document-original = Download the original
document-delete = Delete { $name }
document-delete-detail = The file and its passages are lost for good, and links to them stop working.
error-password_protected = It needs a password to open. Save a copy without one.
error-no_text = It holds no text. If it is a scan, run text recognition (OCR) on it first.
error-unsupported_format = { $detail }
error-unreadable = { $detail }

## Statements and memory

memory-title = Your memory
memory-lead = It cannot be shared, and no role can open it. An agent reads or adds to it only if you let it.
memory-search = Search your memory
statement = Statement
statement-new = Add a statement
statement-hint = One fact or preference, in your own words.
statement-expiry = Forget it on (optional)
statement-by = Written by { $name }
statement-by-agent = Written by an agent
statement-one-conversation = For one conversation only
statement-until = Until { $date }
statement-forget = Forget
statement-forget-title = Forget this statement?
statement-forget-detail = No search or agent will find it again. This cannot be undone.
statement-forgotten = Forgotten
statements-empty = Nothing remembered yet
statements-empty-hint = A statement is a short fact that search finds beside the documents.

## SharePoint

sources-empty = No sources yet
sources-empty-hint = Attach a SharePoint library or folder, and its files are kept in step here.
source-new = Attach SharePoint
source-attach = Attach
source-attached = Attached. The first sync has started.
source-sharing = Whoever can see this knowledge base can read every synced file. A file that SharePoint keeps from some of the folder’s readers is left out.
source-url = Library or folder
source-url-hint = Open it in SharePoint, and copy the browser’s address or a link to the folder.
source-tenant = Directory (tenant) ID
source-client = Application (client) ID
source-secret = Client secret
source-secret-hint = Its value, from an app registration with full control of the site, which reading its permissions needs. It is never shown again.
source-secret-keep = Leave it empty to keep the current one.
source-interval = Minutes between syncs
source-edit = Edit the source
source-sync = Sync now
source-files =
    { $count ->
        [one] { $indexed } of { $count } file searchable
       *[other] { $indexed } of { $count } files searchable
    }
source-synced-at = Last synced { $date }
source-failed = The last sync did not finish. { $detail }
source-stale = No sync has succeeded for seven days, so these files are left out of searches until one does.
knowledge-stale = Some files here come from SharePoint and have not been synced for seven days. Searches leave them out until the next sync succeeds.
source-show-files = Show files
source-hide-files = Hide files
source-remove-title = Remove this source?
source-remove-detail = Its documents are deleted here. Nothing changes in SharePoint.
source-removed = Source removed
sync-queued = Waiting
sync-syncing = Syncing
sync-synced = Synced
sync-failed = Failed
file-outcome-indexed = Searchable
file-outcome-pending = Waiting
file-outcome-restricted = Restricted
file-outcome-download_failed = Will retry
file-outcome-password_protected = Needs a password
file-outcome-no_text = No text
file-outcome-unsupported_format = Other format
file-outcome-unreadable = Unreadable
file-outcome-too_large = Too large
file-outcome-invalid_request = Name too long
error-source_unreachable = { $detail }
error-source_exists = That folder is already attached.
