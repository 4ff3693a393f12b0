//! Hex dumps, with addresses and without.

use super::*;

/// Its last row's ASCII column looks like bytes.
const BYTES: &str = "8000=3E07803200403B7C0102030405DB0708616220313220636400";

#[test]
fn every_tool_gives_the_same_bytes() {
    let dumps = [
        // xxd, and then with -g1, -p and -i.
        "00000000: 3e07 8032 0040 3b7c 0102 0304 05db 0708  >..2.@;|........\n\
         00000010: 6162 2031 3220 6364 00                   ab 12 cd.",
        "00008000: 3e 07 80 32 00 40 3b 7c 01 02 03 04 05 db 07 08  >..2.@;|........\n\
         00008010: 61 62 20 31 32 20 63 64 00                       ab 12 cd.",
        "3e07803200403b7c0102030405db0708\n616220313220636400",
        "unsigned char a[] = {\n  0x3e, 0x07, 0x80, 0x32, 0x00, 0x40, 0x3b, 0x7c, 0x01, 0x02, 0x03, 0x04,\n  \
         0x05, 0xdb, 0x07, 0x08, 0x61, 0x62, 0x20, 0x31, 0x32, 0x20, 0x63, 0x64,\n  0x00\n};\nunsigned int a_len = 25;",
        // hexdump, with -C and without.
        "00000000  3e 07 80 32 00 40 3b 7c  01 02 03 04 05 db 07 08  |>..2.@;|........|\n\
         00000010  61 62 20 31 32 20 63 64  00                       |ab 12 cd.|\n00000019",
        "0000000 073e 3280 4000 7c3b 0201 0403 db05 0807\n0000010 6261 3120 2032 6463 0000\n0000019",
        // od, with -x, -t x1z, and -A x -t x2.
        "0000000 073e 3280 4000 7c3b 0201 0403 db05 0807\n0000020 6261 3120 2032 6463 0000\n0000031",
        "$ od -t x1z a\n0000000 3e 07 80 32 00 40 3b 7c 01 02 03 04 05 db 07 08  >>..2.@;|........<\n\
         0000020 61 62 20 31 32 20 63 64 00                       >ab 12 cd.<\n0000031",
        "000000 073e 3280 4000 7c3b 0201 0403 db05 0807\n000010 6261 3120 2032 6463 0000\n000019",
        // xxd -d
        "00000000: 3e07 8032 0040 3b7c 0102 0304 05db 0708  >..2.@;|........\n\
         00000016: 6162 2031 3220 6364 00                   ab 12 cd.",
        // xxd -d -u -c10 -g4
        "00000000: 3E078032 00403B7C 0102  >..2.@;|..\n\
         00000010: 030405DB 07086162 2031  ......ab 1\n\
         00000020: 32206364 00             2 cd.",
        // od -A d -t x1
        "0000000 3e 07 80 32 00 40 3b 7c 01 02 03 04 05 db 07 08\n\
         0000016 61 62 20 31 32 20 63 64 00\n\
         0000025",
        // od -t x4
        "0000000 3280073e 7c3b4000 04030201 0807db05\n\
         0000020 31206261 64632032 00000000\n\
         0000031",
        // od -A x -t x8z
        "000000 7c3b40003280073e 0807db0504030201  >>..2.@;|........<\n\
         000010 6463203231206261 0000000000000000  >ab 12 cd.<\n\
         000019",
        // hexdump -x
        "0000000    073e    3280    4000    7c3b    0201    0403    db05    0807\n\
         0000010    6261    3120    2032    6463    0000\n\
         0000019",
        // Viewers.
        "Offset(h) 00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F  Decoded text\n\n\
         00000000  3E 07 80 32 00 40 3B 7C 01 02 03 04 05 DB 07 08  >.€2.@;|.....Û..\n\
         00000010  61 62 20 31 32 20 63 64 00                       ab 12 cd.",
        "ROM1:8000 3E 07 80 32 00 40 3B 7C|01 02 03 04 05 DB 07 08| >..2.@;|........\n\
         ROM1:8010 61 62 20 31 32 20 63 64|00| ab 12 cd.",
        "8000: 3E 07 80 32  00 40 3B 7C  01 02 03 04  05 DB 07 08\n8010: 61 62 20 31  32 20 63 64  ab 12 cd\n8018: 00",
        "8000: 3E 07 80 32 00 40 3B 7C\n01 02 03 04 05 DB 07 08\n8010: 61 62 20 31 32 20 63 64 ab 12 cd\n8018: 00",
        ":108000003E07803200403B7C0102030405DB070889\n:098010006162203132206364003A\n:00000001FF",
        // Bare bytes.
        "Code:\n3E 07 80 32 00 40 3B 7C ; first\nnext:\n01 02 03 04 05 DB 07 08\n\n61 62 20 31 32 20 63 64 00\nCheers",
        "3e07 8032 0040 3b7c 0102 0304 05db 0708\n6162 2031 3220 6364 00",
        "$3E,$07,$80,$32,$00,$40,$3B,$7C,$01,$02,$03,$04,$05,$DB,$07,$08,$61,$62,$20,$31,$32,$20,$63,$64,$00",
    ];
    assert_all_read(&AT, &dumps, BYTES);
}

/// The error that would take the place of a difference from the model.
fn doubt(text: &str) -> Option<String> {
    let code = Code::read("file", text.as_bytes(), &AT).unwrap();
    code.check_difference(None).err().map(|error| error.message.plain())
}

#[test]
fn words_are_in_doubt_until_something_shows_their_order() {
    let doubtful = [
        // xxd -e, and the same with -g2 and -g8, of E6 10 A5 10 EA.
        ("00000000: 10a510e6                             ....", "10a510e6"),
        ("00000000: 10e6 10a5                                ....", "10e6"),
        ("00000000:       ea10a510e6                   .....", "ea10a510e6"),
        // od -A n, and the same with -t x2 and -t x4.
        (" 010346 010245", "010346"),
        (" 073e 3280 4000 7c3b 0201 0403 db05 0807\n 6261 3120 2032 6463 0000", "073e"),
        (" 3280073e 7c3b4000 04030201 0807db05\n 31206261", "3280073e"),
        // A debugger's words.
        ("0x8000: 0x073e 0x3280 0x4000 0x7c3b", "073e"),
    ];
    for (text, word) in doubtful {
        assert_eq!(doubt(text), Some(format!("cannot tell the order of the bytes in `{word}`")), "{text}");
    }
    let sure = [
        "00000000: e610 a510 e610 a510  ........\n00000008: 60ea  `.",
        "00000000: e6 10 a5 10  ....",
        "0000000 10e6 10a5\n0000004",
        "e610a510e610a510e610",
        "8000 3E07\n8002 3C\n8003 C9",
        "0000 3E07 ld a,7",
    ];
    for text in sure {
        assert_eq!(doubt(text), None, "{text}");
    }
}

#[test]
fn addresses_are_in_hex_unless_only_another_radix_fits() {
    let row = "01 02 03 04 05 06 07 08";
    let bytes = |rows| "0102030405060708".repeat(rows);
    assert_eq!(answer(format!("00000256: {row}\n00000264: {row}"), &Z80), format!("0100={}", bytes(2)));
    assert_eq!(answer(format!("00000000  {row}\n00000010  {row}"), &Z80), format!("0000={}", bytes(2)));
    let starred = format!("00000000: {row}\n00000008: {row}\n00000016: {row}\n*\n00000040: {row}");
    assert_eq!(answer(starred, &Z80), format!("0000={}", bytes(6)));

    // With fewer digits, these may as well be two excerpts.
    let apart = format!("0000: {row}\n0010: {row}");
    assert_eq!(answer(&apart, &Z80), format!("0000={0} 0010={0}", bytes(1)));
    assert_eq!(doubt(&apart).unwrap(), "cannot tell whether the addresses are in octal or in hex");
    let starred = format!("00000000: {row}\n*\n00000080: {row}");
    assert_eq!(doubt(&starred).unwrap(), "cannot tell whether the addresses are in decimal or in hex");
}

#[test]
fn a_dump_keeps_its_addresses_unless_it_is_moved() {
    let text = "0000075f: 3e07 c9  >..";
    assert_eq!([answer(text, &Z80), answer(text, &AT)], ["075F=3E07C9", "8000=3E07C9"]);
    assert_eq!(answer("0001c000: 3e07 c9", &Z80), "line 1: the bytes of this line lie beyond FFFF");
    assert_eq!(answer("1000: 01\n2000: 02", &AT), "file is a hex dump, which says where its bytes go");
    assert_eq!(answer("1000: 01 ?? 03 -- 05", &Z80), "1000=01 1002=03 1004=05");
    assert_eq!(answer("1000 3e07\n1002 c9c9", &AT), "8000=3E07C9C9");
}

#[test]
fn a_star_repeats_the_row_before_it() {
    let row = "01 02 03 04 05 06 07 08";
    let expected = format!("8000={}09", "0102030405060708".repeat(3));
    assert_eq!(answer(format!("00000000  {row}\n*\n00000018  09\n00000019"), &AT), expected);
    assert_eq!(answer(format!("0000000 {row}\n*\n0000030 09\n0000031"), &AT).get(..7), Some("line 1:"));
    assert_eq!(answer(format!("0000000 {row}\n0000010 {row}\n*\n0000030 09\n0000031"), &AT), expected);
    assert_eq!(answer(format!("8000: {row}\n*"), &AT), "line 2: no address says where these rows end");
    let expected = "line 2: the rows that this stands for do not end where the next one starts";
    assert_eq!(answer(format!("8000: {row}\n*\n8011: 09"), &AT), expected);
    assert_eq!(answer(format!("8000: {row}\n*\nFFFFFFF8: 09"), &AT), expected);
    let endless = format!("0000: {row}\n*\n00F00000: 09\n").repeat(1000);
    assert!(answer(endless, &AT).starts_with("file is too large"));
}

#[test]
fn an_ascii_column_is_never_bytes() {
    let cases = [
        ("8000: 31 32  12", "8000=3132"),
        ("8000: 61 62 63 64 65 66 31 32  abcdef12", "8000=6162636465663132"),
        ("8000: 3132 3334  1234", "8000=31323334"),
        ("8000: 31 32 12\n8002: 00", "8000=313200"),
        ("8000: 31 32 12\n8003: 00", "8000=31321200"),
        ("8000: 31 32 12", "line 1: cannot tell whether `12` is a byte or an ASCII column"),
    ];
    assert_reads(&Z80, &cases);
}

#[test]
fn what_could_be_misread_is_refused() {
    let cases = [
        (
            "00000000: 3280073e 7c3b4000  >..2.@;|",
            "line 1: these are little-endian words, and not bytes in the order of memory",
        ),
        (
            "00000000: 3280073e     7c3b  >..2;|",
            "line 1: these are little-endian words, and not bytes in the order of memory",
        ),
        (
            " 073e 3280 4000 7c3b  >>..2.@;|<",
            "line 1: these are little-endian words, and not bytes in the order of memory",
        ),
        ("0000000 3e07 8032  >>..2<\n0000004", "line 1: these are big-endian words, in another order than od's usual"),
        ("0000000  62  50  64  59\n0000004", "line 1: this line is not bytes in hex"),
        (" ea ea ea ea\n*", "line 2: no address says where these rows end"),
        ("0000000 003476 031200\n0000004", "line 1: this line is not bytes in hex"),
        ("0000000 01 02\n0000004 03", "line 2: this line does not start where the one before it ends"),
        ("3E 07\n3G 00\nC9", "line 2: this line is not bytes in hex"),
        ("3E 07\nand so on, until\nC9", "line 2: this line is not bytes in hex"),
        ("3E 07\n10 bytes follow", "line 2: this line is not only bytes in hex"),
        ("3E 07 ?? C9", "line 1: this line is not only bytes in hex"),
        ("3E 07\ndb 05", "line 2: cannot tell whether `db` is a byte or a directive"),
        ("0x3e07, 0x8032, 0x0040, 0x3b7c", "line 1: this line is not only bytes in hex"),
    ];
    assert_reads(&AT, &cases);
    assert_eq!(answer("3E 07 C9", &Z80), "file is bare hex, which does not say where its 3 bytes go");
    assert_eq!(answer("3E 07  ld a,7\nC9     ret", &AT), "8000=3E07C9");
    assert!(answer("8000 ld a,7\n8002 ret", &AT).starts_with("file has no machine code"));
    assert!(answer(":018000003E42\n", &Z80).starts_with("line 1: this record of Intel HEX is damaged"));
    assert_eq!(answer("00 ".repeat(200_000), &AT), "line 1: this line is too long (the limit is 512 KiB)");
}
