"""The keys of the review. The footer shows the first that fit."""

from textual.binding import BindingType

from workbench.screens.keys import key

REVIEW_KEYS: list[BindingType] = [
    key("space", "mark_reviewed", "Keep", "Keep the hunk, file or prompt, or take that back"),
    key("u", "undo", "Undo", "Undo the hunk, file or prompt, after asking"),
    key("c", "comment", "Comment", "Comment on the line, the range or the hunk"),
    key("S", "send_comments", "Send", "Send the comments to their agents"),
    key("right_square_bracket", "next('problem')", "Risk", "Go to the next risk"),
    key("r", "rerun_hooks", "Check", "Run the checks on this change"),
    key("d", "next_scope", "Change", "Next: prompt, agent, unseen, working tree, branch"),
    key("C", "commit", "Commit", "Commit the reviewed files, after asking"),
    key("m", "show_message", "Message", "Read the prompt, the message and the report whole"),
    key("J", "next('hunk')", "Hunk", "Go to the next hunk"),
    key("K", "previous('hunk')", None, "Go to the previous hunk"),
    key("right_curly_bracket", "next('file')", "File", "Go to the next file"),
    key("left_curly_bracket", "previous('file')", None, "Go to the previous file"),
    key("left_square_bracket", "previous('problem')", None, "Go to the previous risk"),
    key("a", "next_agent", "Agent", "Go to the next agent"),
    key("n", "follow_newest", None, "Go to the newest prompt"),
    key("v", "choose_range", None, "Begin a range of lines, or drop it"),
    key("Y", "copy_comments", None, "Copy the unread comments"),
    key("w", "wrap", None, "Wrap long lines, or not"),
    key("plus", "all_lines", None, "Show the whole files, or only the hunks"),
    key("slash", "filter_list", None, "Filter the list"),
    key("c", "check_changes", None, "In the prompts: check the uncommitted changes"),
    key("t", "trust", None, "Review and trust the project's config"),
    key("x", "cancel_hooks", None, "Cancel the checks that you started"),
    key("escape", "leave_turn", None, "Go back to the prompts"),
]
