"""Names that tests use and models forget to include or qualify."""

_HEADERS = {
    "algorithm": "sort find find_if count count_if equal fill copy min max reverse all_of any_of none_of is_sorted",
    "array": "array",
    "cerrno": "errno",
    "cfloat": "DBL_MAX DBL_MIN DBL_EPSILON FLT_MAX FLT_MIN FLT_EPSILON",
    "chrono": "chrono",
    "climits": "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX LLONG_MIN CHAR_BIT",
    "cmath": "isnan isinf isfinite fabs sqrt pow signbit NAN INFINITY HUGE_VAL",
    "cstdint": "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t SIZE_MAX",
    "cstdio": "FILE fopen fclose fread fwrite fputs snprintf tmpfile fmemopen rewind",
    "cstdlib": "malloc calloc realloc free",
    "cstring": "memcmp memcpy memset strcmp strcpy strlen strncmp strncpy strstr strdup",
    "deque": "deque",
    "fstream": "ifstream ofstream fstream",
    "functional": "function",
    "limits": "numeric_limits",
    "list": "list",
    "map": "map multimap",
    "memory": "unique_ptr shared_ptr weak_ptr make_unique make_shared",
    "numeric": "accumulate iota",
    "optional": "optional nullopt",
    "set": "set multiset",
    "sstream": "stringstream istringstream ostringstream",
    "stdexcept": "runtime_error logic_error invalid_argument out_of_range length_error domain_error overflow_error",
    "string": "string to_string",
    "string_view": "string_view",
    "tuple": "tuple make_tuple tie",
    "unordered_map": "unordered_map",
    "unordered_set": "unordered_set",
    "utility": "pair make_pair move swap",
    "variant": "variant",
    "vector": "vector",
}
STANDARD_HEADER = {name: header for header, names in _HEADERS.items() for name in names.split()}

_MOCK_NAMES = """_ AllOf AnyNumber AnyOf AtLeast AtMost Contains DoAll Each ElementsAre ElementsAreArray EndsWith Eq Ge
    Gt HasSubstr InSequence Invoke IsEmpty IsNull Le Lt Ne NiceMock Not NotNull Pair Return ReturnRef SaveArg
    SetArgPointee SetArgReferee SizeIs StartsWith StrEq StrictMock Throw UnorderedElementsAre"""
MOCK_NAMES = frozenset(_MOCK_NAMES.split())
MOCK_MACROS = frozenset({"MOCK_METHOD", "EXPECT_CALL", "ON_CALL", "EXPECT_THAT", "ASSERT_THAT"})
