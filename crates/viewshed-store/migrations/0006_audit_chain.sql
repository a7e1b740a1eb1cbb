-- An entry's link in the hash chain. Sealing only inserts, and never touches a row that a writer locks.
CREATE TABLE audit_seals (
    org ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (org, position)
);

CREATE INDEX audit_entries_by_subject ON audit_entries (org, subject, position) WHERE subject IS NOT NULL;
CREATE INDEX audit_entries_flagged ON audit_entries (org, position) WHERE flag IS NOT NULL;
