-- Saved answers, who was given each document, what a recall follows, and how long chats are kept.

-- An artifact whose file is an agent's answer to `person`.
CREATE TABLE saved_answers (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, id) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- As in `delivery_sources`, with the documents that came by way of earlier answers and memory too,
-- since it outlives its conversation.
CREATE TABLE saved_sources (
    org ID_TEXT NOT NULL,
    answer ID_TEXT NOT NULL,
    kind ID_TEXT NOT NULL,
    source ID_TEXT NOT NULL,
    item ID_TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (org, answer, kind, source, item),
    FOREIGN KEY (org, answer) REFERENCES saved_answers (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX saved_sources_by_item ON saved_sources (org, item, answer);

-- The documents behind a statement that an agent wrote. They stay when it is forgotten, because
-- answers may have repeated it.
CREATE TABLE statement_documents (
    org ID_TEXT NOT NULL,
    statement ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    document ID_TEXT NOT NULL,
    PRIMARY KEY (org, statement, base, document)
);
CREATE INDEX statement_documents_by_document ON statement_documents (org, document, statement);

-- `delivery` was sent what came of `earlier`. A link that follows from the others is left out.
CREATE TABLE answer_links (
    org ID_TEXT NOT NULL,
    delivery ID_TEXT NOT NULL,
    earlier ID_TEXT NOT NULL,
    PRIMARY KEY (org, delivery, earlier),
    FOREIGN KEY (org, delivery) REFERENCES deliveries (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX answer_links_by_earlier ON answer_links (org, earlier, delivery);

-- Nothing says which earlier answers these were sent, so each counts as having had them all.
INSERT INTO answer_links (org, delivery, earlier)
SELECT org, id, earlier FROM (
    SELECT org, id, LAG(id) OVER (PARTITION BY org, conversation ORDER BY position) AS earlier
    FROM deliveries d WHERE EXISTS (SELECT 1 FROM delivery_sources s
        WHERE s.org = d.org AND s.delivery = d.id AND s.kind IN ('resource', 'memory'))) AS drawing
WHERE earlier IS NOT NULL;

CREATE INDEX delivery_sources_by_item ON delivery_sources (org, item, delivery) WHERE item <> '';
-- Those from before documents were recorded.
CREATE INDEX delivery_sources_untraced ON delivery_sources (org, source, delivery) WHERE revision = 0;

-- `way` is 'search', 'opened', 'downloaded' or 'agent'. The three after it are empty unless it is
-- 'agent', and then name the agent and either its model or its server's host, where that is known.
CREATE TABLE document_receipts (
    org ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    document ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    way ID_TEXT NOT NULL,
    agent ID_TEXT NOT NULL,
    model ID_TEXT NOT NULL,
    server ID_TEXT NOT NULL,
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (org, base, document, person, way, agent, model, server)
);

INSERT INTO document_receipts (org, base, document, person, way, agent, model, server, first_at, last_at)
SELECT s.org, s.source, s.item, d.person, 'agent', d.agent, '', '', MIN(d.created_at), MAX(d.created_at)
FROM delivery_sources s JOIN deliveries d ON d.org = s.org AND d.id = s.delivery
WHERE s.kind = 'resource' AND s.item <> '' GROUP BY s.org, s.source, s.item, d.person, d.agent;

-- A document as it was when it was last 'deleted', 'replaced' or 'recalled'.
CREATE TABLE former_documents (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    name TEXT,
    digest TEXT,
    source_item TEXT,
    fate ID_TEXT NOT NULL,
    ended_at BIGINT NOT NULL,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, base) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX former_documents_by_base ON former_documents (org, base, ended_at, id);

-- The audit trail knows of the earlier ones, though not their names.
INSERT INTO former_documents (org, id, base, fate, ended_at)
SELECT e.org, e.subject, MIN(e.resource),
    MIN(CASE e.action WHEN 'document.deleted' THEN 'deleted' ELSE 'replaced' END), MAX(e.at)
FROM audit_entries e JOIN resources r ON r.org = e.org AND r.id = e.resource
WHERE e.action IN ('document.deleted', 'document.replaced') AND e.subject IS NOT NULL
GROUP BY e.org, e.subject;

-- How a sync would know a recalled document's file again: by its digest, or by its id at its source.
CREATE TABLE recalled_files (
    org ID_TEXT NOT NULL,
    base ID_TEXT NOT NULL,
    mark ID_TEXT NOT NULL,
    document ID_TEXT NOT NULL,
    PRIMARY KEY (org, base, mark, document),
    FOREIGN KEY (org, base) REFERENCES resources (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- When a key's acting as a person was last audited.
CREATE TABLE act_as_audits (
    org ID_TEXT NOT NULL,
    credential ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    audited_at BIGINT NOT NULL,
    PRIMARY KEY (org, credential, person)
);

-- A conversation is gone if it was last written in `days` ago, or by `gone_until`: that is how far
-- earlier periods had reached.
CREATE TABLE retention (
    org ID_TEXT NOT NULL PRIMARY KEY,
    days BIGINT,
    gone_until BIGINT NOT NULL
);
