CREATE TABLE grants (
    workspace TEXT NOT NULL,
    tool TEXT NOT NULL,
    customer_id TEXT NOT NULL, -- empty for the whole workspace
    binding TEXT NOT NULL, -- a digest of the settings and destinations that the tokens were granted for
    sealed TEXT NOT NULL,
    expires_at BIGINT, -- set while the row holds no token
    PRIMARY KEY (workspace, tool, customer_id, binding)
);
CREATE INDEX expiring_grants ON grants (workspace, expires_at) WHERE expires_at IS NOT NULL;
