-- That a person's request with this key was carried out. `made` is the id of what it created.
CREATE TABLE receipts (
    org ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    request_key ID_TEXT NOT NULL,
    made ID_TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, person, request_key)
);

CREATE INDEX receipts_by_age ON receipts (org, created_at);
