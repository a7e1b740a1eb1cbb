-- The sheet and headings above a passage.
ALTER TABLE passages ADD COLUMN context TEXT NOT NULL DEFAULT '';

-- `reader` is the version of the last reader that was tried on the file. `unread_pages` is a JSON
-- list, and `awaits_ocr` says that text recognition has yet to be tried on them. `folder` is where
-- a command found the file.
ALTER TABLE documents ADD COLUMN reader BIGINT NOT NULL DEFAULT 1;
ALTER TABLE documents ADD COLUMN unread_pages TEXT NOT NULL DEFAULT '[]';
ALTER TABLE documents ADD COLUMN awaits_ocr BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE documents ADD COLUMN folder TEXT;

-- The passages of earlier readings of the same file, which may have been cited. `position` is that
-- of the passage of the edition `document` that has taken each one's place.
CREATE TABLE former_passages (
    org ID_TEXT NOT NULL,
    document ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (org, document, id),
    FOREIGN KEY (org, document) REFERENCES documents (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX former_passages_by_id ON former_passages (org, id, position);

-- The new reader may be able to read them.
UPDATE source_items SET outcome = 'pending', detail = NULL
    WHERE outcome IN ('no_text', 'unsupported_format', 'unreadable');
