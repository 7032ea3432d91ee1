-- Admin requests that carried an Idempotency-Key, and what they were answered.
CREATE TABLE request_replies (
    workspace TEXT NOT NULL,
    id TEXT NOT NULL, -- a digest of the sender and the key
    request TEXT NOT NULL, -- a signature of the method, the address and the body
    node TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    reply TEXT, -- sealed; NULL while the request runs
    PRIMARY KEY (workspace, id)
);
