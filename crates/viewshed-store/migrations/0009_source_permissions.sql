-- `checked_at` is when an item's permissions were last read, and null once it has changed.
-- `grantees` is a digest of a folder's, which tells when the files below it must be compared again.
ALTER TABLE source_items ADD COLUMN checked_at BIGINT;
ALTER TABLE source_items ADD COLUMN grantees TEXT;

-- `asked_at` is when someone last asked for a sync. A `withheld` source's passages are in no index.
ALTER TABLE sources ADD COLUMN asked_at BIGINT;
ALTER TABLE sources ADD COLUMN withheld BOOLEAN NOT NULL DEFAULT FALSE;

-- The files that are here already are compared at once, and from then on at least daily.
UPDATE sources SET due_at = 0;
UPDATE sources SET interval_minutes = 1440 WHERE interval_minutes > 1440;
