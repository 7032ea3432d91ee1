-- Where a chat through OpenAI's API has got to after each answer. Clients send no id, so it is found by digests.
CREATE TABLE chat_places (
    conversation TEXT NOT NULL,
    seq BIGINT NOT NULL, -- the last event of the answer
    workspace TEXT NOT NULL,
    history TEXT NOT NULL, -- of the client's messages and this answer
    tail TEXT, -- of the last few of those
    unseen TEXT NOT NULL, -- of what the conversation holds beside them; '' for nothing
    is_taken INTEGER NOT NULL, -- a request has gone on from here
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation, seq)
);
CREATE INDEX chat_places_by_history ON chat_places (history, unseen);
CREATE INDEX open_chat_places ON chat_places (history, created_at) WHERE is_taken = 0;
CREATE INDEX chat_places_by_tail ON chat_places (tail, created_at) WHERE tail IS NOT NULL;

-- Completions whose client left before the answer.
CREATE TABLE abandoned_requests (
    conversation TEXT NOT NULL,
    request_key TEXT NOT NULL,
    workspace TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation, request_key)
);
CREATE INDEX abandoned_requests_by_key ON abandoned_requests (request_key, created_at);
