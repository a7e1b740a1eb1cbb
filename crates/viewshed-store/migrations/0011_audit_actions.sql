CREATE INDEX audit_entries_by_action ON audit_entries (org, action, position);

-- How many entries each action has, so that a list's total costs no scan.
CREATE TABLE audit_counts (
    org ID_TEXT NOT NULL,
    action TEXT NOT NULL,
    entries BIGINT NOT NULL,
    PRIMARY KEY (org, action)
);
INSERT INTO audit_counts SELECT org, action, COUNT(*) FROM audit_entries GROUP BY org, action;
