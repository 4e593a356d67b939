#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long *stack;
static int depth;

static void push(long value) { stack[depth++] = value; }

static long pop(void) {
    if (depth == 0)
        exit(1);
    return stack[--depth];
}

static long calculate(char operator, long a, long b) {
    if (b == 0 && (operator == '/' || operator == '%'))
        exit(1);
    switch (operator) {
    case '+': return a + b;
    case '-': return a - b;
    case 'x': return a * b;
    case '/': return a / b;
    default: return a % b;
    }
}

static int is_number(const char *word) {
    const char *digits = word + (word[0] == '-');
    return digits[0] && strspn(digits, "0123456789") == strlen(digits);
}

int main(int argc, char **argv) {
    stack = calloc(argc, sizeof *stack);
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (is_number(word)) {
            push(strtol(word, NULL, 10));
        } else if (strlen(word) == 1 && strchr("+-x/%", word[0])) {
            long b = pop();
            long a = pop();
            push(calculate(word[0], a, b));
        } else if (strcmp(word, "dup") == 0) {
            long a = pop();
            push(a);
            push(a);
        } else if (strcmp(word, "swap") == 0) {
            long b = pop();
            long a = pop();
            push(b);
            push(a);
        } else if (strcmp(word, "drop") == 0) {
            pop();
        } else {
            return 1;
        }
    }
    for (int i = 0; i < depth; i++)
        printf(i ? " %ld" : "%ld", stack[i]);
    putchar('\n');
    return 0;
}
