-- An organisation's small settings, each as JSON.
CREATE TABLE settings (
    org ID_TEXT NOT NULL,
    name ID_TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (org, name)
);
