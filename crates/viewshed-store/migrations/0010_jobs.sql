-- Work that is waiting or running. `id` names the row that it is for, in the table of its kind.
CREATE TABLE jobs (
    id ID_TEXT NOT NULL,
    kind ID_TEXT NOT NULL,
    org ID_TEXT NOT NULL,
    -- Jobs that share a lane share a part of a node's places.
    lane ID_TEXT NOT NULL,
    -- When it may next be claimed: while it runs, the end of its lease.
    due_at BIGINT NOT NULL,
    lease ID_TEXT,
    -- Claims since it was scheduled, or last ran to an end.
    tries BIGINT NOT NULL,
    -- Set if it was scheduled again while it ran.
    again_at BIGINT,
    PRIMARY KEY (id, kind, org)
);
CREATE INDEX jobs_due ON jobs (kind, due_at);
