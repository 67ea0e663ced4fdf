-- A journal of format 1. Every later release must open it, so this file never changes.
CREATE TABLE antiphon_format (version INTEGER NOT NULL);
CREATE TABLE antiphon_nodes (id TEXT PRIMARY KEY, seen_at BIGINT NOT NULL);
CREATE TABLE antiphon_calls (id TEXT PRIMARY KEY, account TEXT NOT NULL, dialect TEXT NOT NULL, metadata TEXT NOT NULL, started_at BIGINT NOT NULL, owner INTEGER NOT NULL, node TEXT, touched_at BIGINT NOT NULL, last_sequence BIGINT NOT NULL, dropped BIGINT NOT NULL, ended_at BIGINT, end_reason TEXT, resumable INTEGER NOT NULL);
CREATE INDEX antiphon_calls_by_account ON antiphon_calls (account, started_at, id);
CREATE INDEX antiphon_calls_by_age ON antiphon_calls (started_at);
CREATE INDEX antiphon_calls_open ON antiphon_calls (node, id) WHERE ended_at IS NULL;
CREATE TABLE antiphon_records (call_id TEXT NOT NULL, sequence BIGINT NOT NULL, type TEXT NOT NULL, created_at BIGINT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (call_id, sequence));
INSERT INTO antiphon_format VALUES (1);
INSERT INTO antiphon_nodes VALUES ('node_1', 1800000000000);
INSERT INTO antiphon_calls VALUES ('old', 'ours', 'realtime', '{"room":"7"}', 1799999990000, 2, 'node_1', 1800000000000, 3, 1, 1800000000000, 'dropped', 1);
INSERT INTO antiphon_records VALUES ('old', 1, 'user_input', 1799999991000, '{"text":"你好"}');
INSERT INTO antiphon_records VALUES ('old', 3, 'assistant_heard', 1799999992000, '{"text":"Hello."}');
