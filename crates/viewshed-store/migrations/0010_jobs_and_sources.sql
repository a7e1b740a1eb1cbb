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

-- Only the first delivery that waits in a conversation has a job.
INSERT INTO jobs (id, kind, org, lane, due_at, tries)
SELECT d.id, CASE WHEN a.relay_model IS NULL THEN 'webhook' ELSE 'play' END, d.org, d.agent, d.due_at, 0
FROM deliveries d LEFT JOIN agents a ON a.org = d.org AND a.id = d.agent
WHERE d.due_at IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM deliveries e WHERE e.org = d.org AND e.conversation = d.conversation
    AND e.position < d.position AND e.due_at IS NOT NULL);

INSERT INTO jobs (id, kind, org, lane, due_at, tries)
SELECT id, 'action', org, agent, due_at, 0 FROM approvals WHERE due_at IS NOT NULL;

-- What each delivery was told about, and its answer may therefore repeat.
CREATE TABLE delivery_sources (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    -- 'resource', 'memory' (of the person `source`) or 'gone'.
    kind ID_TEXT NOT NULL,
    source ID_TEXT NOT NULL,
    -- The document or statement. Empty for an app, and for what came by way of earlier answers.
    item ID_TEXT NOT NULL,
    -- The organisation's, when this was written.
    revision BIGINT NOT NULL,
    PRIMARY KEY (org, delivery, kind, source, item),
    FOREIGN KEY (org, delivery) REFERENCES deliveries (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- An import can use an id again, so what was read up to `revision` stays unreadable for good.
CREATE TABLE retired_sources (
    org ID_TEXT NOT NULL,
    kind ID_TEXT NOT NULL,
    source ID_TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (org, kind, source)
);

-- Takes [{"resource":"a"},{"memory":"b"}] apart, with only what both databases can do.
INSERT INTO delivery_sources (org, delivery, kind, source, item, revision)
WITH RECURSIVE
    alphabet (letters) AS (
        SELECT CAST('/_.:@-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ' AS TEXT)),
    parts (org, delivery, part, rest) AS (
        SELECT org, id, CAST('' AS TEXT),
            replace(replace(replace(replace(replace(sources, '[', ''), ']', ','), '":"', '/'), '{"', ''), '"}', '')
        FROM deliveries WHERE sources <> '[]'
        UNION ALL
        SELECT org, delivery, substr(rest, 1, length(rest) - length(ltrim(rest, letters))),
            substr(ltrim(rest, letters), 2)
        FROM parts, alphabet WHERE rest <> '')
SELECT org, delivery, CASE WHEN part LIKE 'memory/%' THEN 'memory' ELSE 'resource' END,
    substr(part, CASE WHEN part LIKE 'memory/%' THEN 8 ELSE 10 END), '', 0
FROM parts WHERE part <> '';

DROP INDEX deliveries_waiting;
DROP INDEX deliveries_due;
ALTER TABLE deliveries DROP COLUMN due_at;
ALTER TABLE deliveries DROP COLUMN sources;
CREATE INDEX deliveries_open ON deliveries (org, conversation, position) WHERE status IN ('queued', 'delivered');

DROP INDEX approvals_due;
DROP INDEX approvals_by_person;
ALTER TABLE approvals DROP COLUMN due_at;
CREATE INDEX approvals_by_person ON approvals (org, person, created_at, id, agent, conversation, state, expires_at);
CREATE INDEX approvals_open ON approvals (org) WHERE state IN ('pending', 'approved');

-- Copies of the conversation's, so that a page of someone's list is read from an index.
ALTER TABLE conversation_members ADD COLUMN agent ID_TEXT NOT NULL DEFAULT '';
ALTER TABLE conversation_members ADD COLUMN updated_at BIGINT NOT NULL DEFAULT 0;
DROP INDEX conversation_members_by_person;
CREATE INDEX conversation_members_by_agent ON conversation_members (org, person, agent);
CREATE INDEX conversation_members_by_time ON conversation_members (org, person, updated_at, conversation, agent);
UPDATE conversation_members SET (agent, updated_at) = (
    SELECT c.agent, c.updated_at FROM conversations c
    WHERE c.org = conversation_members.org AND c.id = conversation_members.conversation);
