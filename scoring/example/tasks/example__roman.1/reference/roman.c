#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *thousands[] = {"", "M", "MM", "MMM"};
static const char *hundreds[] = {"", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"};
static const char *tens[] = {"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"};
static const char *ones[] = {"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"};

static const char *numeral(long n) {
    static char text[32];
    sprintf(text, "%s%s%s%s", thousands[n / 1000], hundreds[n / 100 % 10], tens[n / 10 % 10], ones[n % 10]);
    return text;
}

int main(int argc, char **argv) {
    if (argc == 2) {
        char *end;
        long n = strtol(argv[1], &end, 10);
        if (*end || n < 1 || n > 3999)
            return 1;
        puts(numeral(n));
        return 0;
    }
    if (argc != 3 || strcmp(argv[1], "-d"))
        return 1;
    for (long n = 1; n <= 3999; n++) {
        if (strcasecmp(numeral(n), argv[2]) == 0) {
            printf("%ld\n", n);
            return 0;
        }
    }
    return 1;
}
