#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPACES " \t\n\r\f\v"

/* Counts the characters of UTF-8 text, in which a byte that starts with the bits 10 continues one. */
static long characters(const char *text) {
    long count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

int main(int argc, char **argv) {
    long width = 40;
    const char *prefix = "";
    char *end = "";
    opterr = 0;
    for (int option; (option = getopt(argc, argv, "+w:p:")) != -1;) {
        if (option == 'w')
            width = strtol(optarg, &end, 10);
        else if (option == 'p')
            prefix = optarg;
        else
            return 1;
    }
    if (*end || width < 1)
        return 1;

    /* The column is 0 until the first word has been printed. */
    long column = 0;
    int paragraph_has_ended = 0;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) != -1;) {
        char *word = strtok(line, SPACES);
        if (!word)
            paragraph_has_ended = 1;
        for (; word; word = strtok(NULL, SPACES)) {
            if (column > 0 && !paragraph_has_ended && column + 1 + characters(word) <= width) {
                printf(" %s", word);
                column += 1 + characters(word);
            } else {
                if (column > 0)
                    fputs(paragraph_has_ended ? "\n\n" : "\n", stdout);
                printf("%s%s", prefix, word);
                column = characters(prefix) + characters(word);
            }
            paragraph_has_ended = 0;
        }
    }
    putchar('\n');
    return 0;
}
