#ifndef _GNU_SOURCE
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#endif
#include "imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "abi.h"

/* The functions in Numo's headers that reach into its own storage, indexing and printing. Each is
 * defined to raise, since a gem could call one before it defines a method and is refused. */
/* clang-format off */
#define LACKING(X) \
  X(na_alloc_shape) X(na_array_to_internal_shape) X(na_index_arg_to_internal_order) \
  X(na_ndloop_cast_narray_to_rarray) X(na_ndloop_inspect) X(na_ndloop_store_rarray) \
  X(na_ndloop_store_rarray2) X(na_ndloop_with_index) X(na_parse_enumerator_step) \
  X(na_setup_shape) X(nary_aref_main) X(nary_check_ladder) X(nary_copy_flags) X(nary_debug_info) \
  X(nary_flatten_dim) X(nary_get_result_dimension) X(nary_info_str) X(nary_s_allocate_view) \
  X(nary_step_array_index) X(nary_step_sequence) X(nary_view_new)
/* clang-format on */

#define REFUSE(name)                                                                      \
  NUMO_API void name(void) {                                                              \
    rb_raise(rb_eLoadError, "a gem needs " #name " of Numo's C API, which Skerry lacks"); \
  }
LACKING(REFUSE)

static bool is_lacking(const char* name) {
#define QUOTE(name) #name,
  static const char* const names[] = {LACKING(QUOTE)};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    if (strcmp(name, names[i]) == 0) {
      return true;
    }
  }
  return dlsym(RTLD_DEFAULT, name) == NULL;
}

static bool starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The part of a library's symbol table that has what it imports. */
typedef struct Symbols {
  const ElfW(Sym) * next;
  size_t left;
  const char* names;
} Symbols;

static Symbols symbols_of(const struct dl_phdr_info* library) {
  const ElfW(Addr) base = library->dlpi_addr;
  const ElfW(Dyn)* entry = NULL;
  for (int i = 0; i < library->dlpi_phnum; ++i) {
    if (library->dlpi_phdr[i].p_type == PT_DYNAMIC) {
      entry = (const void*)(base + library->dlpi_phdr[i].p_vaddr);  // NOLINT(*-no-int-to-ptr)
    }
  }
  Symbols symbols = {0};
  for (; entry != NULL && entry->d_tag != DT_NULL; ++entry) {
    /* The loader relocates these, except in the kernel's own library. */
    const ElfW(Addr) address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
    const void* table = (const void*)address;  // NOLINT(performance-no-int-to-ptr)
    if (entry->d_tag == DT_SYMTAB) {
      symbols.next = table;
    } else if (entry->d_tag == DT_STRTAB) {
      symbols.names = table;
    } else if (entry->d_tag == DT_GNU_HASH || (entry->d_tag == DT_HASH && symbols.left == 0)) {
      symbols.left = ((const uint32_t*)table)[1]; /* the unhashed ones, or all */
    }
  }
  return symbols.next != NULL && symbols.names != NULL ? symbols : (Symbols){0};
}

/* The next import that has one of Numo's prefixes, or null. */
static const char* next_import(Symbols* symbols) {
  for (; symbols->left > 0; --symbols->left) {
    const ElfW(Sym)* symbol = symbols->next++;
    const char* name = symbols->names + symbol->st_name;
    if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_WEAK &&
        (starts_with(name, "na_") || starts_with(name, "nary_") || starts_with(name, "numo_"))) {
      --symbols->left;
      return name;
    }
  }
  return NULL;
}

static int count_loads(struct dl_phdr_info* library, size_t size, void* loads) {
  (void)size;
  *(unsigned long long*)loads = library->dlpi_adds;
  return 1;
}

static int imports_any(struct dl_phdr_info* library, size_t size, void* unused) {
  (void)size;
  (void)unused;
  Symbols symbols = symbols_of(library);
  return next_import(&symbols) != NULL;
}

bool is_api_imported(void) {
  static atomic_bool is_imported;
  static atomic_ullong loads_seen;
  if (!is_imported) {
    unsigned long long loads = 0;
    (void)dl_iterate_phdr(count_loads, &loads);
    if (loads != loads_seen && dl_iterate_phdr(imports_any, NULL) != 0) {
      is_imported = true;
    }
    loads_seen = loads;
  }
  return is_imported;
}

enum { MOST_RECENT = 256 };

/* The libraries that were loaded last, in a ring. Nothing may call Ruby while it is filled. */
typedef struct Recent {
  size_t count;
  struct {
    const char* path;
    Symbols symbols;
  } libraries[MOST_RECENT];
} Recent;

static int note_library(struct dl_phdr_info* library, size_t size, void* context) {
  (void)size;
  Recent* recent = context;
  const size_t place = recent->count++ % MOST_RECENT;
  recent->libraries[place].path = library->dlpi_name;
  recent->libraries[place].symbols = symbols_of(library);
  return 0;
}

static bool is_being_required(const char* path) {
  const char* loading = NULL;
  return path[0] == '/' && rb_feature_provided(path, &loading) && loading != NULL;
}

Imports imports_of_loading_extension(void) {
  Recent recent;
  recent.count = 0;
  (void)dl_iterate_phdr(note_library, &recent);
  Imports imports = {0};
  for (size_t back = 1; back <= recent.count && back <= MOST_RECENT && !imports.library; ++back) {
    const size_t place = (recent.count - back) % MOST_RECENT;
    if (!is_being_required(recent.libraries[place].path)) {
      continue;
    }
    imports.library = recent.libraries[place].path;
    for (const char* name = NULL; (name = next_import(&recent.libraries[place].symbols)) != NULL;) {
      imports.lacking = is_lacking(name) ? name : imports.lacking;
      imports.takes_pointers |= starts_with(name, "nary_get_pointer");
    }
  }
  return imports;
}
