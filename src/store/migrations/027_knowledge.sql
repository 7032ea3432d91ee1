-- The files and pages of knowledge tools.
CREATE TABLE documents (
    workspace TEXT NOT NULL,
    tool TEXT NOT NULL,
    name TEXT NOT NULL, -- of a file, or the address of a page
    root TEXT NOT NULL, -- the one of the tool's urls that led to it; empty for a file
    parent TEXT NOT NULL, -- the page or the sitemap that named it, or empty
    wanted TEXT NOT NULL, -- a digest of all that decides its passages, as far as the project says
    request BIGINT NOT NULL, -- counts the calls to index it, so that an attempt can tell that it is outdated
    status TEXT NOT NULL, -- indexing, ready, failed or removed
    due_at BIGINT, -- when there is next something to do
    error TEXT,
    notes TEXT,
    done BIGINT NOT NULL DEFAULT 0, -- passages of the version that is being made
    total BIGINT NOT NULL DEFAULT 0,
    version TEXT NOT NULL DEFAULT '', -- of the passages that answer
    embedder TEXT NOT NULL DEFAULT '', -- which made their vectors
    passages BIGINT NOT NULL DEFAULT 0,
    indexed_at BIGINT,
    PRIMARY KEY (workspace, tool, name)
);

CREATE TABLE passages (
    workspace TEXT NOT NULL,
    tool TEXT NOT NULL,
    document TEXT NOT NULL,
    version TEXT NOT NULL,
    place BIGINT NOT NULL,
    page BIGINT NOT NULL,
    text TEXT NOT NULL,
    digest TEXT NOT NULL, -- of the text and the embedder, by which the next version finds the vector
    vector BLOB,
    PRIMARY KEY (workspace, tool, document, version, place)
);

-- The questions that found nothing. They are erased with their conversation.
CREATE TABLE knowledge_misses (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    tool TEXT NOT NULL,
    conversation TEXT NOT NULL,
    question TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX misses_of_tools ON knowledge_misses (workspace, tool, id);
CREATE INDEX misses_of_conversations ON knowledge_misses (conversation);
