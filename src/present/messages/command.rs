//! The command line's help.

labels! {
    help_about: "Tells whether LLM prompt caching pays, which TTL to use, and afterwards whether it worked" / "判断大模型提示缓存是否划算、该用多长的存活时间，以及事后是否真的生效",
    help_usage: "Usage" / "用法",
    help_commands: "Commands" / "命令",
    help_arguments: "Arguments" / "参数",
    help_options: "Options" / "选项",
    help_examples: "Examples" / "示例",
    help_help: "Print help" / "显示帮助",
    help_version: "Print the version" / "显示版本",
    help_json: "Print JSON for programs" / "输出供程序读取的 JSON",
    help_lang: "Language; otherwise the link's, then the shell's" / "语言；未指定时依次取链接和 shell 的设置",
    help_plan: "Forecast the bill under each caching policy" / "预测各缓存策略下的账单",
    help_link: "A link from the page, or just its key=value pairs; quote it" / "页面上复制的链接，或其中的 key=value 部分；请加引号",
    help_working: "Show the formulas with this scenario's numbers" / "显示代入本方案数值的公式",
    help_compare: "Price a link's workload on every current model, each at its cheapest policy" / "用各现役模型最便宜的策略计算链接中的负载",
    help_export: "Print the memo, a chart or a table, as the page exports it" / "输出备忘录、图表或表格，与页面导出的内容相同",
    help_export_file: "What to print" / "要输出的内容",
    help_prices: "List models and their prices per million tokens" / "列出模型及其每百万 token 的价格",
    help_search: "Words that the model's id, name or provider must contain" / "模型 ID、名称或厂商中须包含的词",
    help_table: "The date of a price table; otherwise the newest" / "价格表的日期；默认使用最新的",
    nothing_pinned: "This link has no pinned scenario." / "此链接没有已固定的方案。",
}
