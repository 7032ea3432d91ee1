-- Failed calls of functions that have max_failures.
CREATE TABLE function_failures (
    workspace TEXT NOT NULL,
    subject TEXT NOT NULL, -- a keyed digest of a conversation, a customer, a phone number or an address
    function_name TEXT NOT NULL,
    failures BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, subject, function_name)
);
CREATE INDEX expiring_function_failures ON function_failures (workspace, expires_at);

-- The trusted numbers of conversations that have met an agent with memory.
CREATE TABLE remembered_callers (
    workspace TEXT NOT NULL,
    conversation TEXT NOT NULL,
    phone_number TEXT NOT NULL,
    PRIMARY KEY (workspace, conversation)
);
CREATE INDEX remembered_callers_by_number ON remembered_callers (workspace, phone_number, conversation);
