-- Attachments, retries, reasoning, and searching one's conversations.

CREATE TABLE attachments (
    org ID_TEXT NOT NULL,
    id ID_TEXT NOT NULL,
    conversation ID_TEXT NOT NULL,
    added_by ID_TEXT NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    -- The media type of an image that a model is shown. It has no passages.
    image_type TEXT,
    passages BIGINT NOT NULL,
    unread_pages TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (org, id),
    FOREIGN KEY (org, conversation) REFERENCES conversations (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX attachments_by_conversation ON attachments (org, conversation);

CREATE TABLE attachment_files (
    org ID_TEXT NOT NULL,
    attachment ID_TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (org, attachment),
    FOREIGN KEY (org, attachment) REFERENCES attachments (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

CREATE TABLE attachment_passages (
    org ID_TEXT NOT NULL,
    attachment ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    location TEXT,
    context TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (org, attachment, position),
    FOREIGN KEY (org, attachment) REFERENCES attachments (org, id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);

-- The ids and names of those that a question came with. NULL if there are none.
ALTER TABLE messages ADD COLUMN attachments TEXT;
CREATE INDEX messages_with_attachments ON messages (org, conversation) WHERE attachments IS NOT NULL;

-- The question that this one asks again.
ALTER TABLE messages ADD COLUMN replaces ID_TEXT;
CREATE INDEX messages_by_replaced ON messages (org, replaces) WHERE replaces IS NOT NULL;

ALTER TABLE messages ADD COLUMN reasoning TEXT;

ALTER TABLE agents ADD COLUMN all_bases BOOLEAN;

-- A random number, drawn again whenever the conversation's words change.
ALTER TABLE conversation_members ADD COLUMN stamp BIGINT NOT NULL DEFAULT 0;
DROP INDEX conversation_members_by_time;
CREATE INDEX conversation_members_by_time ON conversation_members (org, person, updated_at, conversation, agent, stamp);
