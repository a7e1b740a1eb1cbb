-- A resource's states, without the reads that lie between them.
CREATE INDEX audit_entries_by_edit ON audit_entries (org, resource, position)
    WHERE action IN ('resource.updated', 'sharing.changed', 'owner.changed', 'resource.deleted');

-- Where in the trail someone joined or left a group or department, or their standing changed.
-- It is worked out from the entries, up to each organisation's mark.
CREATE TABLE audit_leads (
    org ID_TEXT NOT NULL,
    topic ID_TEXT NOT NULL,
    position BIGINT NOT NULL,
    person ID_TEXT NOT NULL,
    PRIMARY KEY (org, topic, position)
);

CREATE TABLE audit_lead_marks (
    org ID_TEXT PRIMARY KEY,
    position BIGINT NOT NULL
);

-- Each person's latest invitation. `link` is a credential's id, never its secret.
CREATE TABLE invitations (
    org ID_TEXT NOT NULL,
    person ID_TEXT NOT NULL,
    invited_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    link ID_TEXT,
    error TEXT,
    -- Set while it waits to be mailed.
    due_at BIGINT,
    PRIMARY KEY (org, person)
);
CREATE INDEX invitations_by_due ON invitations (org, due_at) WHERE due_at IS NOT NULL;
