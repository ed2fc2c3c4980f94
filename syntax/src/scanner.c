// The two tokens that a regular expression cannot match: comments, which nest, and preprocessor
// directives, which differ from a paste only by the whole word after the `#`.

#include <string.h>

#include "tree_sitter/parser.h"

enum Token { BLOCK_COMMENT, DIRECTIVE };

static bool is_blank(int32_t c) { return c == ' ' || c == '\t'; }

static bool is_word(int32_t c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool eat(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  lexer->advance(lexer, false);
  return true;
}

// After the `/`.
static bool scan_block_comment(TSLexer *lexer) {
  if (!eat(lexer, '*')) return false;
  for (unsigned depth = 1; depth > 0;) {
    if (lexer->eof(lexer)) return false;
    if (eat(lexer, '*')) {
      depth -= eat(lexer, '/');
    } else if (eat(lexer, '/')) {
      depth += eat(lexer, '*');
    } else {
      lexer->advance(lexer, false);
    }
  }
  lexer->result_symbol = BLOCK_COMMENT;
  return true;
}

// After the `#`.
static bool scan_directive(TSLexer *lexer) {
  char word[8] = {0};
  for (size_t length = 0; is_word(lexer->lookahead); lexer->advance(lexer, false)) {
    if (length == sizeof word - 1) return false;
    word[length++] = (char)lexer->lookahead;
  }
  lexer->result_symbol = DIRECTIVE;
  if (!strcmp(word, "else") || !strcmp(word, "endif")) return true;
  if (strcmp(word, "define") && strcmp(word, "ifdef") && strcmp(word, "ifndef")) return false;
  while (is_blank(lexer->lookahead)) lexer->advance(lexer, false);
  if (!is_word(lexer->lookahead)) return false;
  while (is_word(lexer->lookahead)) lexer->advance(lexer, false);
  return true;
}

// Both tokens are extras, and so valid everywhere.
bool tree_sitter_tablegen_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  while (is_blank(lexer->lookahead) || lexer->lookahead == '\r' || lexer->lookahead == '\n') {
    lexer->advance(lexer, true);
  }
  if (eat(lexer, '/')) return scan_block_comment(lexer);
  return eat(lexer, '#') && scan_directive(lexer);
}

// The scanner keeps no state.
void *tree_sitter_tablegen_external_scanner_create(void) { return NULL; }
void tree_sitter_tablegen_external_scanner_destroy(void *state) {}
unsigned tree_sitter_tablegen_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_tablegen_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {}
