/**
 * @file TableGen, from LLVM 10 to 23.
 * After a change, run `tree-sitter generate` and `tree-sitter test`, and commit src/.
 */

const commas = (rule) => seq(rule, repeat(seq(',', rule)));
const commasWithTrailing = (rule) => seq(commas(rule), optional(','));
// LLVM 10 ignores a `#` before a value, so one may come first or follow another.
const paste = (operand) => prec.right(seq(
  optional(operand), '#', repeat(choice('#', seq(operand, '#'))), optional(operand),
));
const letMode = choice('append', 'prepend');
const fieldAccess = ($, base) => seq(field('base', base), '.', field('name', $.identifier));
const listSlice = ($, base) => seq(field('base', base), '[', commasWithTrailing($._range_piece), ']');

module.exports = grammar({
  name: 'tablegen',

  externals: ($) => [$.block_comment, $.directive],
  extras: ($) => [/[ \t\r\n]/, $.line_comment, $.block_comment, $.directive],
  // There is no `word` rule: with one, a `def` after a missing `;` is read as a name, and lost.
  inline: ($) => [$._statement, $._body, $._item, $._type, $._atom, $._range_piece],

  rules: {
    source_file: ($) => repeat($._statement),

    // Statements

    _statement: ($) => choice(
      $.include, $.class, $.def, $.multiclass, $.defm, $.let, $.foreach, $.if,
      $.defset, $.deftype, $.defvar, $.assert, $.dump,
    ),

    include: ($) => seq('include', field('path', $.string)),

    class: ($) => seq(
      'class', field('name', $.identifier), optional($.parameters), optional($.parents),
      choice(';', field('body', $.record_body)),
    ),

    def: ($) => seq(
      'def', optional(field('name', $._name)), optional($.parents),
      choice(';', field('body', $.record_body)),
    ),

    multiclass: ($) => seq(
      'multiclass', field('name', $.identifier), optional($.parameters),
      choice(seq($.parents, ';'), seq(optional($.parents), field('body', $.block))),
    ),

    defm: ($) => seq('defm', optional(field('name', $._name)), $.parents, ';'),

    let: ($) => seq('let', commas($.binding), 'in', field('body', $._body)),

    foreach: ($) => seq(
      'foreach', field('name', $.identifier), '=', field('value', $._range_piece),
      'in', field('body', $._body),
    ),

    if: ($) => prec.right(seq(
      'if', field('condition', $._value), 'then', field('body', $._body),
      optional(seq('else', field('alternative', $._body))),
    )),

    defset: ($) => seq(
      'defset', field('type', $._type), field('name', $.identifier), '=', field('body', $.block),
    ),

    deftype: ($) => seq('deftype', field('name', $.identifier), '=', field('type', $._type), ';'),
    defvar: ($) => seq('defvar', field('name', $.identifier), '=', field('value', $._value), ';'),
    assert: ($) => seq('assert', field('condition', $._value), ',', field('value', $._value), ';'),
    dump: ($) => seq('dump', field('value', $._value), ';'),

    _body: ($) => choice($.block, $._statement),
    block: ($) => seq('{', repeat($._statement), '}'),

    // Records

    parameters: ($) => seq('<', commas($.declaration), '>'),
    parents: ($) => seq(':', commas($.parent)),
    parent: ($) => seq(field('name', $.identifier), optional(field('arguments', $.arguments))),
    arguments: ($) => seq('<', optional(commas(choice($._value, $.named_argument))), '>'),
    named_argument: ($) => seq(field('name', choice($.identifier, $.string)), '=', field('value', $._value)),

    record_body: ($) => seq('{', repeat($._item), '}'),
    _item: ($) => choice($.field, $.override, $.defvar, $.assert, $.dump),
    field: ($) => seq($.declaration, ';'),
    override: ($) => seq('let', $.binding, ';'),

    declaration: ($) => seq(
      optional('field'), field('type', $._type), field('name', $.identifier),
      optional(seq('=', field('value', $._value))),
    ),

    binding: ($) => seq(
      optional(field('mode', letMode)), field('name', choice($.identifier, alias(letMode, $.identifier))),
      optional(field('bits', $.bit_selection)), '=', field('value', $._value),
    ),
    bit_selection: ($) => choice(
      seq('{', commas($._range_piece), '}'),
      seq('<', commas($._range_piece), '>'),
    ),

    // Types

    _type: ($) => choice($.primitive_type, $.bits_type, $.list_type, alias($.identifier, $.type_name)),
    primitive_type: (_) => choice('bit', 'code', 'dag', 'int', 'string'),
    bits_type: ($) => seq('bits', '<', field('value', $.integer), '>'),
    list_type: ($) => seq('list', '<', field('type', $._type), '>'),

    // Values

    _value: ($) => choice(prec.right($._operand), $.paste),
    _operand: ($) => choice($._atom, $.bits, $.field_access, $.bit_slice, $.list_slice),
    _atom: ($) => choice(
      $.identifier, $.integer, prec.right($.string), $.concatenation, $.code, $.boolean, $.unset,
      $.list, $.dag, $.instance, $.operation,
    ),

    paste: ($) => paste($._operand),
    field_access: ($) => fieldAccess($, $._operand),
    list_slice: ($) => listSlice($, $._operand),
    bit_slice: ($) => seq(field('base', $._operand), '{', commas($._range_piece), '}'),

    // In a record's name, `{` always opens the body.
    _name: ($) => choice($._name_operand, alias($._name_paste, $.paste)),
    _name_operand: ($) => choice(
      $._atom, alias($._name_field_access, $.field_access), alias($._name_list_slice, $.list_slice),
    ),
    _name_paste: ($) => paste($._name_operand),
    _name_field_access: ($) => fieldAccess($, $._name_operand),
    _name_list_slice: ($) => listSlice($, $._name_operand),

    _range_piece: ($) => choice($._value, $.range),
    range: ($) => seq(field('first', $._value), choice('...', '-'), field('last', $._value)),

    // Only a `foreach` gives a meaning to ranges here.
    bits: ($) => seq('{', optional(commas($._range_piece)), '}'),

    list: ($) => seq(
      '[', optional(commasWithTrailing($._value)), ']', optional(seq('<', field('type', $._type), '>')),
    ),

    dag: ($) => seq(
      '(', field('operator', choice($._value, $.dag_argument)),
      optional(commas(choice($._value, $.dag_argument, $.variable))), ')',
    ),
    dag_argument: ($) => seq(field('value', $._value), ':', field('name', $.variable)),

    instance: ($) => seq(field('name', $.identifier), field('arguments', $.arguments)),

    operation: ($) => seq(
      field('name', $.operator), optional(seq('<', field('type', $._type), '>')),
      '(', optional(commasWithTrailing(choice($._value, $.clause))), ')',
    ),
    clause: ($) => seq(field('condition', $._value), ':', field('value', $._value)),

    concatenation: ($) => prec.right(seq($.string, repeat1($.string))),

    // Tokens

    boolean: (_) => choice('true', 'false'),
    unset: (_) => '?',
    integer: (_) => /[+-]?[0-9]+|0x[0-9a-fA-F]+|0b[01]+/,
    string: (_) => /"([^"\\\r\n]|\\[^\r\n])*"/,
    // As in LLVM, the character after a `}` cannot itself begin the closing `}]`.
    code: (_) => /\[\{([^}]|\}[^\]])*\}\]/,
    operator: (_) => /![a-zA-Z][a-zA-Z0-9_]*/,
    variable: (_) => /\$[a-zA-Z_][a-zA-Z0-9_]*/,
    // Digits may come first, unless what follows them reads as a binary or hexadecimal number.
    identifier: (_) => /[a-zA-Z_]\w*|[0-9]+([ac-wyzA-Z_]\w*|b([2-9a-zA-Z_]\w*)?|x([g-zG-Z_]\w*)?)/,
    line_comment: (_) => /\/\/[^\r\n]*/,
  },
});
