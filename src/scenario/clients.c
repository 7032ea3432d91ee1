#include "scenario/clients.h"

void client_read(struct transaction *transaction, void *row)
{
    struct client_row *client = row;
    struct rows rows = SQL_QUERY(
        transaction, "SELECT data FROM scenario_clients WHERE workspace = ?1 AND customer_id = ?2 AND scenario = ?3",
        sql_text(transaction->workspace), sql_text(client->customer_id), sql_text(client->scenario));
    while (sql_next(&rows))
        client->data = row_slice(&rows, 0);
}

void client_write(struct transaction *transaction, void *row)
{
    const struct client_row *client = row;
    SQL_RUN(transaction,
            "INSERT INTO scenario_clients (workspace, customer_id, scenario, data) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT (workspace, customer_id, scenario) DO UPDATE SET data = excluded.data",
            sql_text(transaction->workspace), sql_text(client->customer_id), sql_text(client->scenario),
            sql_slice(client->data));
}
