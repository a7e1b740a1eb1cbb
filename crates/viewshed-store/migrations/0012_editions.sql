-- A row of `documents` is one edition of a document: one reading of one file. It is `staged` while
-- its passages are written, then `live`, and `discarded` until they have been deleted. Only a live
-- one exists for readers, who know it by `public_id`, which its next edition inherits.
ALTER TABLE documents ADD COLUMN public_id ID_TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN state TEXT NOT NULL DEFAULT 'live';
ALTER TABLE documents ADD COLUMN first_position BIGINT NOT NULL DEFAULT 0;
DROP INDEX documents_by_base;
DROP INDEX documents_by_upload;
DROP INDEX documents_by_source;
UPDATE documents SET public_id = id, first_position = COALESCE(
    (SELECT MIN(position) FROM passages p WHERE p.org = documents.org AND p.document = documents.id), 0);
CREATE UNIQUE INDEX documents_by_public_id ON documents (org, public_id) WHERE state = 'live';
CREATE INDEX documents_by_base ON documents (org, base, folded_name, public_id) WHERE state = 'live';
CREATE UNIQUE INDEX documents_by_upload ON documents (org, base, name)
    WHERE source IS NULL AND state = 'live';
CREATE UNIQUE INDEX documents_by_source ON documents (org, source, source_item)
    WHERE source IS NOT NULL AND state = 'live';
CREATE INDEX documents_left_over ON documents (org, state) WHERE state <> 'live';

-- What follows the bytes in `document_files`, so that no one write is large.
CREATE TABLE document_file_parts (
    org ID_TEXT NOT NULL,
    document ID_TEXT NOT NULL,
    part BIGINT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (org, document, part),
    FOREIGN KEY (org, document) REFERENCES documents (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- The log names what is added, too.
ALTER TABLE passage_log RENAME COLUMN removals TO entries;

-- When a source's files leave searches, unless a sync succeeds first.
ALTER TABLE sources ADD COLUMN fresh_until BIGINT NOT NULL DEFAULT 0;
UPDATE sources SET fresh_until = COALESCE(synced_at, created_at) + 604800000000;

INSERT INTO jobs (id, kind, org, lane, due_at, tries)
    SELECT id, 'sync', org, org, CASE WHEN lease IS NULL THEN due_at ELSE 0 END, 0 FROM sources;
INSERT INTO jobs (id, kind, org, lane, due_at, tries) SELECT id, 'staleness', org, org, 0, 0 FROM sources;
INSERT INTO jobs (id, kind, org, lane, due_at, tries)
    SELECT id, 'statement_expiry', org, org, expires_at, 0 FROM passages WHERE expires_at IS NOT NULL;
DROP INDEX statements_by_expiry;
ALTER TABLE sources DROP COLUMN due_at;
ALTER TABLE sources DROP COLUMN lease;
ALTER TABLE sources DROP COLUMN lease_until;
