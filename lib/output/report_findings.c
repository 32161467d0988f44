/* The text report's "What to do". */
#include "output/finding_text.h"
#include "output/overview.h"
#include "output/page.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 7, MOST_COMMAND_LINES = 6, MOST_HEADLINES = 4 };

/* Where a shell line can be continued with a backslash: after the last space that fits, or else
 * within the word. Never within quotes. */
static size_t break_within(const char *line, size_t width)
{
    size_t length = strcspn(line, "\n"), at_space = 0, anywhere = 0;
    bool quoted = false;
    if (length <= width)
        return length;
    for (size_t at = 0; at < length && (at < width || !anywhere); at++) {
        if (at && !quoted && line[at - 1] != '$') {
            anywhere = at;
            at_space = line[at - 1] == ' ' ? at : at_space;
        }
        if (line[at] == '\'')
            quoted = !quoted;
        else if (line[at] == '\\' && !quoted)
            at++;
    }
    return at_space ? at_space : anywhere ? anywhere : length;
}

/* The lines can be pasted into a shell as they are. */
static void print_commands(const struct rw_page *page, const char *commands)
{
    char *text;
    FILE *lines = rw_open_text(&text);
    for (int indent = INDENT; *commands;) {
        size_t length = break_within(commands, (size_t)(RW_TEXT_COLUMNS - indent));
        bool ends = !commands[length] || commands[length] == '\n';
        fprintf(lines, "%*s%.*s%s\n", indent, "", (int)length, commands, ends ? "" : "\\");
        indent = ends ? INDENT : commands[length - 1] == ' ' ? INDENT + 4 : 0;
        commands += length + (commands[length] == '\n');
    }
    rw_close_text(lines);
    if (page->rows != RW_ALL_ROWS && rw_count_lines(text) > MOST_COMMAND_LINES) {
        fprintf(page->out, "%*s(a long line, which --sections findings prints)\n", INDENT, "");
    } else {
        rw_set_style(page, "36");
        fputs(text, page->out);
        rw_set_style(page, "");
    }
    free(text);
}

static void print_headline(const struct rw_page *page, size_t index)
{
    const struct rw_finding *finding = &page->analysis->findings.items[index];
    fprintf(page->out, "%2zu. ", index + 1);
    rw_set_style(page, "1;33");
    fputs(finding->summary, page->out);
    rw_set_style(page, "");
    fprintf(page->out, " [%s]\n", finding->id);
}

static void print_body(const struct rw_page *page, const struct rw_finding *finding)
{
    char *detail = rw_finding_detail(page->analysis, finding),
         *advice = rw_finding_advice(page->analysis, finding),
         *both = rw_format("%s %s", detail, advice), *commands = rw_finding_commands(finding);
    rw_print_wrapped(page->out, "    ", both);
    print_commands(page, commands);
    free(detail);
    free(advice);
    free(both);
    free(commands);
}

void rw_print_findings(const struct rw_page *page)
{
    const rw_finding_list *findings = &page->analysis->findings;
    rw_print_heading(page, "What to do\n");
    size_t shown = findings->count;
    if (page->findings < shown)
        shown = RW_MIN(shown, page->findings + MOST_HEADLINES);
    for (size_t i = 0; i < shown; i++) {
        print_headline(page, i);
        if (i < page->findings)
            print_body(page, &findings->items[i]);
    }
    if (page->findings < findings->count)
        fprintf(page->out, "    --sections findings gives all %zu, with their fixes.\n",
                findings->count);
    if (findings->count)
        return;
    struct rw_overview overview = rw_overview_of(page->analysis);
    rw_print_wrapped(page->out, "  ", overview.verdict);
    if (overview.command)
        print_commands(page, overview.command);
    free(overview.rows.items);
}
