//! The query for logs that stay in a database.

labels! {
    help_sql: "Print a query that sums logs inside DuckDB, PostgreSQL or Spark; audit reads its result" / "输出在 DuckDB、PostgreSQL 或 Spark 中汇总日志的查询，其结果可交给 audit",
    help_engine: "Where the query will run" / "运行查询的引擎",
    help_from: "The table, or for DuckDB and Spark a path such as 's3://logs/*.parquet'. LiteLLM_SpendLogs needs no --column" / "表名；DuckDB 和 Spark 也可用路径，如 's3://logs/*.parquet'。LiteLLM_SpendLogs 无需 --column",
    help_sql_column: "Say what a column or a dotted path holds, with the roles of audit --column. Needed: time, model, read, and input or uncached" / "指定列或点号路径的含义，角色同 audit --column。必填：time、model、read，以及 input 或 uncached",
    help_page: "With --only conversation=…, which page of its requests to show" / "配合 --only conversation=…，显示其请求的第几页",
    warehouse_title: "Logs in a database or a warehouse" / "日志在数据库或数据仓库中",
    about_warehouse: "Large logs can stay where they are. Run this read-only query there, save its result as CSV, and drop that here. It holds sums by the hour and no prompts." / "大量日志无需导出。在数据库中运行下面的只读查询，把结果存为 CSV 后拖到这里。结果只含按小时的汇总，不含提示内容。",
    sql_engine: "Engine" / "引擎",
    sql_table: "Table or Parquet path" / "表名或 Parquet 路径",
    about_sql_columns: "Type the name of the column that holds each value, and leave the others empty. Give one of the two kinds of input." / "填写各项所在的列名，没有的留空。两种输入只填一种。",
    name_the_table: "Name the table to get the query. LiteLLM_SpendLogs needs nothing else." / "填写表名即可得到查询。LiteLLM_SpendLogs 无需再填其他项。",
    sql_two_inputs: "Give either input (all of it, cached or not) or uncached, not both." / "input（全部输入，含缓存部分）和 uncached 只能指定一个。",
    sql_already_summed: "The query needs one row for each request. Give a table of sums to the audit as CSV." / "该查询要求每个请求一行。已汇总的表请直接导出为 CSV 交给审计。",
    replay_of_rollup: "A rollup compares plain TTLs only. Pings and split breakpoints need the requests themselves." / "汇总只能比较普通 TTL；保活请求和分层断点需要逐条请求的日志。",
}

sentences! {
    name_the_column(role): "Name the column for: {role}." / "请填写此项的列名：{role}。",
    sql_unassigned(role): "The query needs --column {role}=NAME. It needs time, model, read, and either input or uncached." / "缺少 --column {role}=列名。必须指定 time、model、read，以及 input 或 uncached。",
    sql_bad_name(name): "\"{name}\" cannot be used as a name: it has an empty part, a backslash, a line break or a variable. Put a name that has dots in double quotes, and write paths with /." / "“{name}”不能用作名称：其中有空的部分、反斜杠、换行或变量。含点号的名称请加双引号，路径请用 /。",
    only_dearest(count): "Only the {count} dearest are listed. The CSV export has every row." / "只列出成本最高的 {count} 项，导出的 CSV 包含全部行。",
    other_rows(count): "{count} others" / "其余 {count} 项",
    requests_shown(first, last, total): "Requests {first} to {last} of {total}. --page shows others." / "第 {first}–{last} 条，共 {total} 条。用 --page 查看其他请求。",
}
