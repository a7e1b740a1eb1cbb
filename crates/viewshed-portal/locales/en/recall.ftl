## Receipts

resource-tab-receipts = Receipts
traced-title = Receipts and recall
traced-lead = Choose a document to see who was given it, or to take it back with all that was made from it.
traced-view-current = Current documents
traced-view-former = Former documents
traced-unnamed = Document { $id }
traced-current = Uploaded or synced { $time }
traced-replaced = Replaced { $time }
traced-deleted = Deleted { $time }
traced-recalled = Recalled { $time }
traced-empty = No documents here
traced-empty-hint = One that is deleted, replaced or recalled is listed under Former documents.
receipts-of = Receipts and recall of { $name }
receipts-title = Who was given it
receipts-person = Person
receipts-way = How
receipts-first = First
receipts-last = Last
receipts-removed = A removed person ({ $id })
receipts-way-search = Found it in a search
receipts-way-opened = Opened it
receipts-way-downloaded = Downloaded the file
receipts-way-agent = Through { $name }
receipts-model = Sent to the model { $name }
receipts-server = Sent to the server { $name }
receipts-empty = There is no receipt for this document.
receipts-needs = Only those who may read the audit trail can see this.

## Recall

recall = Recall
recall-lead = A recall deletes the document, and erases all that drew on it, whoever it belongs to. The file will not sync back.
recall-done-lead = This document was recalled, and what could be traced to it has been erased.
recall-heading-taken = Will be erased
recall-heading-left = Cannot be taken back
recall-heading-untraceable = From this base, but too old to trace
recall-documents = The document as it is now
recall-answers =
    { $count ->
        [one] { $count } answer
       *[other] { $count } answers
    }
recall-drafts =
    { $count ->
        [one] { $count } answer that is being written
       *[other] { $count } answers that are being written
    }
recall-memories =
    { $count ->
        [one] { $count } memory
       *[other] { $count } memories
    }
recall-artifacts =
    { $count ->
        [one] { $count } saved answer
       *[other] { $count } saved answers
    }
recall-servers =
    { $count ->
        [one] What was sent to { $count } model or server
       *[other] What was sent to { $count } models or servers
    }
recall-app-calls =
    { $count ->
        [one] { $count } call to an app
       *[other] { $count } calls to apps
    }
recall-downloads =
    { $count ->
        [one] { $count } person’s download
       *[other] { $count } people’s downloads
    }
recall-button = Recall this document
recall-named = Recall { $name }?
recall-detail = The document and every answer, memory and saved answer that drew on it are erased for everyone. This cannot be undone.
recall-replaced = The current file has replaced an earlier one. Keep it if it is the correction. What drew on either is erased.
recall-earlier = Recall, and keep the current file
recall-earlier-named = Recall the earlier versions of { $name }?
recall-earlier-detail = The current file stays. Every answer, memory and saved answer that drew on any version is erased for everyone. This cannot be undone.
recall-every = Recall the current file too
recall-done = Recalled
recall-needs = Ask someone who manages visibility to recall it. You can send them this page’s address.
recall-pointer = Answers that drew on it stay. To erase those too, someone who manages visibility can recall it from the Receipts tab, even after it is deleted.
file-outcome-recalled = Recalled
cause-file-recalled = The file was recalled, so it is not brought back.
cause-document-replaced = this file has replaced an earlier one; choose replacement=keep or replacement=recall
cause-document-not-replaced = this file has replaced no other, so a recall cannot keep it
cause-tracing-document = tracing or recalling a document
audit-verb-recalled = recalled
audit-noun-act_as = Access to someone’s conversations or memory
audit-verb-used = used by a service key

## Retention

tab-retention = Retention
retention-title = How long conversations are kept
retention-lead = The period is for everyone, leavers included, and is shown in Chat. Memories, saved answers, usage and the audit trail stay.
retention-none = Conversations are kept until people delete them.
retention-notice =
    { $count ->
        [one] A conversation is deleted { $count } day after its last question.
       *[other] A conversation is deleted { $count } days after its last question.
    }
retention-keep = Keep everything
retention-days = Days to keep a conversation
retention-days-hint = Type a number to see what it would delete. A longer period brings nothing back.
retention-range = Type a whole number from 1 to { $most }.
retention-messages =
    { $count ->
        [one] { $count } message
       *[other] { $count } messages
    }
retention-effect =
    { $count ->
        [0] No conversation is that old yet. Each will be deleted for good when it is.
        [one] { $count } conversation with { $messages } will be deleted at once, for good.
       *[other] { $count } conversations with { $messages } will be deleted at once, for good.
    }
retention-set =
    { $count ->
        [one] Delete after { $count } day
       *[other] Delete after { $count } days
    }
retention-confirm =
    { $count ->
        [one] Delete conversations after { $count } day?
       *[other] Delete conversations after { $count } days?
    }
cause-changing-retention = changing how long conversations are kept
audit-noun-retention = Retention period
audit-field-conversation_days = Days kept
audit-field-conversations = Conversations deleted
audit-field-messages = Messages deleted
