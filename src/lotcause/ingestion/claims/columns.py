"""The columns of a sheet of claims, and the headings that each goes by."""

HEADINGS = {
    "cause": ("cause", "root cause", "blames", "parameter", "原因"),
    "quality": ("quality", "about", "defect", "质量", "缺陷"),
    "effect": ("effect", "结果"),
    "state": ("state", "状态"),
    "conditions": ("conditions", "condition", "holds under", "条件"),
    "batch": ("batch", "批次"),
    "stance": ("stance", "link", "立场"),
    "status": ("status",),
    "author": ("author", "source", "stated by", "expert", "作者"),
    "date": ("date", "stated on", "日期"),
    "document": ("document", "文件"),
    "quote": ("quote", "引文"),
    "comment": ("comment", "note", "备注"),
}
PLACE = "(place)"
"""Where a claim stands in a file that has no rows."""
