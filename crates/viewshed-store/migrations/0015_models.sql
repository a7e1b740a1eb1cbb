-- `body` is a JSON object. `sealed_headers` holds the names and values of the headers that
-- `header_names` lists.
ALTER TABLE models ADD COLUMN context_tokens BIGINT NOT NULL DEFAULT 16000;
ALTER TABLE models ADD COLUMN tools BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE models ADD COLUMN body TEXT NOT NULL DEFAULT '{}';
ALTER TABLE models ADD COLUMN header_names TEXT NOT NULL DEFAULT '[]';
ALTER TABLE models ADD COLUMN sealed_headers BLOB;

-- What its server has been seen to do.
ALTER TABLE models ADD COLUMN refuses_user BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE models ADD COLUMN opens_in_reasoning BOOLEAN NOT NULL DEFAULT FALSE;
