<abi-corpus version='2.1'>
  <elf-function-symbols>
    <elf-symbol name='moeflow_plugin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_column' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_column_decl' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_column_flag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_component' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_file_flag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_file_spec' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_host' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_message_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_need' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_need_flag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_node_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_option' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_option_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_plugin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_probe_score' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_source' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_stage' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_status' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_table_decl' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_table_flag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='uses_mf_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='abi.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <type-decl name='double' size-in-bits='64' id='type-id-2'/>
    <enum-decl name='mf_column_flag' id='type-id-3'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_COLUMN_HIDDEN' value='1'/>
    </enum-decl>
    <enum-decl name='mf_file_flag' id='type-id-5'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_FILE_REPORT' value='1'/>
      <enumerator name='MF_FILE_AT_PATH' value='2'/>
      <enumerator name='MF_FILE_STDOUT' value='4'/>
      <enumerator name='MF_FILE_PART' value='8'/>
    </enum-decl>
    <enum-decl name='mf_kind' id='type-id-6'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_INPUT' value='1'/>
      <enumerator name='MF_MAPPER' value='2'/>
      <enumerator name='MF_ANALYZER' value='3'/>
      <enumerator name='MF_EMITTER' value='4'/>
    </enum-decl>
    <enum-decl name='mf_message_kind' id='type-id-7'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_MESSAGE_CAUSE' value='1'/>
      <enumerator name='MF_MESSAGE_HINT' value='2'/>
      <enumerator name='MF_MESSAGE_WARNING' value='3'/>
      <enumerator name='MF_MESSAGE_NOTE' value='4'/>
      <enumerator name='MF_MESSAGE_RESET' value='5'/>
    </enum-decl>
    <enum-decl name='mf_need_flag' id='type-id-8'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_NEED_OPTIONAL' value='1'/>
    </enum-decl>
    <enum-decl name='mf_node_kind' id='type-id-9'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_NODE_NULL' value='0'/>
      <enumerator name='MF_NODE_SCALAR' value='1'/>
      <enumerator name='MF_NODE_LIST' value='2'/>
      <enumerator name='MF_NODE_MAP' value='3'/>
    </enum-decl>
    <enum-decl name='mf_option_type' id='type-id-10'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_OPTION_TEXT' value='1'/>
      <enumerator name='MF_OPTION_BOOL' value='2'/>
      <enumerator name='MF_OPTION_INT' value='3'/>
      <enumerator name='MF_OPTION_COUNT' value='4'/>
      <enumerator name='MF_OPTION_REAL' value='5'/>
      <enumerator name='MF_OPTION_DURATION' value='6'/>
      <enumerator name='MF_OPTION_PATH' value='7'/>
      <enumerator name='MF_OPTION_LIST' value='8'/>
      <enumerator name='MF_OPTION_YAML' value='9'/>
    </enum-decl>
    <enum-decl name='mf_probe_score' id='type-id-11'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_PROBE_NO' value='0'/>
      <enumerator name='MF_PROBE_IF_NAMED' value='5'/>
      <enumerator name='MF_PROBE_LIKELY' value='50'/>
      <enumerator name='MF_PROBE_CERTAIN' value='100'/>
    </enum-decl>
    <enum-decl name='mf_stage' id='type-id-12'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_STAGE_SOURCE' value='1'/>
      <enumerator name='MF_STAGE_CROSS' value='2'/>
      <enumerator name='MF_STAGE_REVISIT' value='3'/>
    </enum-decl>
    <enum-decl name='mf_status' id='type-id-13'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_OK' value='0'/>
      <enumerator name='MF_FAILED' value='1'/>
      <enumerator name='MF_BAD_CONFIG' value='2'/>
      <enumerator name='MF_NOT_APPLICABLE' value='3'/>
      <enumerator name='MF_GATE_FAILED' value='4'/>
    </enum-decl>
    <enum-decl name='mf_table_flag' id='type-id-14'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_TABLE_CROSSES' value='1'/>
      <enumerator name='MF_TABLE_RESULT' value='2'/>
      <enumerator name='MF_TABLE_DISTINCT' value='4'/>
      <enumerator name='MF_TABLE_EXTENDS' value='8'/>
      <enumerator name='MF_TABLE_UNSOURCED' value='16'/>
    </enum-decl>
    <enum-decl name='mf_type' id='type-id-15'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='MF_INT' value='1'/>
      <enumerator name='MF_REAL' value='2'/>
      <enumerator name='MF_STR' value='3'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='type-id-16'/>
    <type-decl name='long int' size-in-bits='64' id='type-id-17'/>
    <class-decl name='mf_bytes' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-18'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='type-id-20' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_column' size-in-bits='512' is-struct='yes' visibility='default' id='type-id-21'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='decl' type-id='type-id-22' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ints' type-id='type-id-23' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reals' type-id='type-id-24' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='strs' type-id='type-id-25' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_column_decl' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-26'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-27' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='decimals' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='unit' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='help' type-id='type-id-19' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_component' size-in-bits='832' is-struct='yes' visibility='default' id='type-id-29'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='type-id-30' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='stage' type-id='type-id-31' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='help' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='options' type-id='type-id-32' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='needs' type-id='type-id-33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='produces' type-id='type-id-34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='prepare' type-id='type-id-35' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='probe' type-id='type-id-36' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='run' type-id='type-id-35' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='committed' type-id='type-id-35' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='destroy' type-id='type-id-37' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='brings' type-id='type-id-19' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_context' size-in-bits='640' is-struct='yes' visibility='default' id='type-id-38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='type-id-39' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='type-id-40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='source' type-id='type-id-41' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='source_count' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='sources' type-id='type-id-42' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='thread_count' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='language' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='data_dir' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='output_dir' type-id='type-id-19' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_file_spec' size-in-bits='512' is-struct='yes' visibility='default' id='type-id-43'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='header' type-id='type-id-44' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='separator' type-id='type-id-44' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='footer' type-id='type-id-44' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_host' size-in-bits='1344' is-struct='yes' visibility='default' id='type-id-45'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='version' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='extension' type-id='type-id-46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='resize' type-id='type-id-47' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='release' type-id='type-id-48' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='intern' type-id='type-id-49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='text' type-id='type-id-50' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='string_count' type-id='type-id-51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='message' type-id='type-id-52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='panic' type-id='type-id-53' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='translate' type-id='type-id-54' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='option' type-id='type-id-55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='yaml_load' type-id='type-id-56' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='table_find' type-id='type-id-57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='table_at' type-id='type-id-58' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='table_create' type-id='type-id-59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='table_add_column' type-id='type-id-60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='table_resize' type-id='type-id-61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='file_open' type-id='type-id-62' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='file_write' type-id='type-id-63' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='revisit' type-id='type-id-64' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_need' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-65'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='table' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='columns' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='type-id-28' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_node' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-66'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='type-id-67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='column' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='file' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='key' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='text' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='count' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='items' type-id='type-id-68' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_option' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-69'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-70' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='default_text' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='help' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='choices' type-id='type-id-19' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_plugin' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-71'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='abi_version' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='version' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='components' type-id='type-id-72' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_source' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='path' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='format' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='label' type-id='type-id-19' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_table' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-74'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='help' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='row_count' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='column_count' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='columns' type-id='type-id-75' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mf_table_decl' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-76'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='help' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='columns' type-id='type-id-77' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='type-id-17' id='type-id-78'/>
    <typedef-decl name='__uint32_t' type-id='type-id-79' id='type-id-80'/>
    <typedef-decl name='int64_t' type-id='type-id-78' id='type-id-81'/>
    <typedef-decl name='mf_bytes' type-id='type-id-18' id='type-id-44'/>
    <typedef-decl name='mf_column' type-id='type-id-21' id='type-id-82'/>
    <typedef-decl name='mf_column_decl' type-id='type-id-26' id='type-id-22'/>
    <typedef-decl name='mf_component' type-id='type-id-29' id='type-id-83'/>
    <typedef-decl name='mf_context' type-id='type-id-38' id='type-id-84'/>
    <typedef-decl name='mf_file' type-id='type-id-85' id='type-id-86'/>
    <typedef-decl name='mf_file_spec' type-id='type-id-43' id='type-id-87'/>
    <typedef-decl name='mf_host' type-id='type-id-45' id='type-id-88'/>
    <typedef-decl name='mf_kind' type-id='type-id-6' id='type-id-30'/>
    <typedef-decl name='mf_message_kind' type-id='type-id-7' id='type-id-89'/>
    <typedef-decl name='mf_need' type-id='type-id-65' id='type-id-90'/>
    <typedef-decl name='mf_node' type-id='type-id-66' id='type-id-91'/>
    <typedef-decl name='mf_node_kind' type-id='type-id-9' id='type-id-67'/>
    <typedef-decl name='mf_option' type-id='type-id-69' id='type-id-92'/>
    <typedef-decl name='mf_option_type' type-id='type-id-10' id='type-id-70'/>
    <typedef-decl name='mf_plugin' type-id='type-id-71' id='type-id-93'/>
    <typedef-decl name='mf_source' type-id='type-id-73' id='type-id-94'/>
    <typedef-decl name='mf_stage' type-id='type-id-12' id='type-id-31'/>
    <typedef-decl name='mf_status' type-id='type-id-13' id='type-id-95'/>
    <typedef-decl name='mf_str' type-id='type-id-28' id='type-id-96'/>
    <typedef-decl name='mf_table' type-id='type-id-74' id='type-id-97'/>
    <typedef-decl name='mf_table_decl' type-id='type-id-76' id='type-id-98'/>
    <typedef-decl name='mf_type' type-id='type-id-15' id='type-id-27'/>
    <typedef-decl name='size_t' type-id='type-id-99' id='type-id-20'/>
    <typedef-decl name='uint32_t' type-id='type-id-80' id='type-id-28'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='type-id-4'/>
    <type-decl name='unsigned int' size-in-bits='32' id='type-id-79'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-99'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-100'/>
    <pointer-type-def type-id='type-id-100' size-in-bits='64' id='type-id-19'/>
    <pointer-type-def type-id='type-id-101' size-in-bits='64' id='type-id-54'/>
    <pointer-type-def type-id='type-id-102' size-in-bits='64' id='type-id-50'/>
    <qualified-type-def type-id='type-id-22' const='yes' id='type-id-103'/>
    <pointer-type-def type-id='type-id-103' size-in-bits='64' id='type-id-77'/>
    <qualified-type-def type-id='type-id-83' const='yes' id='type-id-104'/>
    <pointer-type-def type-id='type-id-104' size-in-bits='64' id='type-id-105'/>
    <qualified-type-def type-id='type-id-105' const='yes' id='type-id-106'/>
    <pointer-type-def type-id='type-id-106' size-in-bits='64' id='type-id-72'/>
    <qualified-type-def type-id='type-id-87' const='yes' id='type-id-107'/>
    <pointer-type-def type-id='type-id-107' size-in-bits='64' id='type-id-108'/>
    <qualified-type-def type-id='type-id-88' const='yes' id='type-id-109'/>
    <pointer-type-def type-id='type-id-109' size-in-bits='64' id='type-id-39'/>
    <qualified-type-def type-id='type-id-90' const='yes' id='type-id-110'/>
    <pointer-type-def type-id='type-id-110' size-in-bits='64' id='type-id-33'/>
    <qualified-type-def type-id='type-id-66' const='yes' id='type-id-111'/>
    <qualified-type-def type-id='type-id-91' const='yes' id='type-id-112'/>
    <pointer-type-def type-id='type-id-111' size-in-bits='64' id='type-id-68'/>
    <pointer-type-def type-id='type-id-112' size-in-bits='64' id='type-id-113'/>
    <pointer-type-def type-id='type-id-114' size-in-bits='64' id='type-id-55'/>
    <pointer-type-def type-id='type-id-113' size-in-bits='64' id='type-id-115'/>
    <qualified-type-def type-id='type-id-92' const='yes' id='type-id-116'/>
    <pointer-type-def type-id='type-id-116' size-in-bits='64' id='type-id-32'/>
    <qualified-type-def type-id='type-id-93' const='yes' id='type-id-117'/>
    <pointer-type-def type-id='type-id-117' size-in-bits='64' id='type-id-118'/>
    <qualified-type-def type-id='type-id-94' const='yes' id='type-id-119'/>
    <pointer-type-def type-id='type-id-119' size-in-bits='64' id='type-id-41'/>
    <qualified-type-def type-id='type-id-41' const='yes' id='type-id-120'/>
    <pointer-type-def type-id='type-id-120' size-in-bits='64' id='type-id-42'/>
    <qualified-type-def type-id='type-id-97' const='yes' id='type-id-121'/>
    <pointer-type-def type-id='type-id-121' size-in-bits='64' id='type-id-122'/>
    <pointer-type-def type-id='type-id-123' size-in-bits='64' id='type-id-57'/>
    <pointer-type-def type-id='type-id-124' size-in-bits='64' id='type-id-58'/>
    <qualified-type-def type-id='type-id-98' const='yes' id='type-id-125'/>
    <pointer-type-def type-id='type-id-125' size-in-bits='64' id='type-id-126'/>
    <qualified-type-def type-id='type-id-126' const='yes' id='type-id-127'/>
    <pointer-type-def type-id='type-id-127' size-in-bits='64' id='type-id-34'/>
    <pointer-type-def type-id='type-id-2' size-in-bits='64' id='type-id-24'/>
    <pointer-type-def type-id='type-id-128' size-in-bits='64' id='type-id-36'/>
    <pointer-type-def type-id='type-id-81' size-in-bits='64' id='type-id-23'/>
    <pointer-type-def type-id='type-id-18' size-in-bits='64' id='type-id-129'/>
    <pointer-type-def type-id='type-id-21' size-in-bits='64' id='type-id-130'/>
    <pointer-type-def type-id='type-id-82' size-in-bits='64' id='type-id-75'/>
    <pointer-type-def type-id='type-id-26' size-in-bits='64' id='type-id-131'/>
    <pointer-type-def type-id='type-id-3' size-in-bits='64' id='type-id-132'/>
    <pointer-type-def type-id='type-id-29' size-in-bits='64' id='type-id-133'/>
    <pointer-type-def type-id='type-id-38' size-in-bits='64' id='type-id-134'/>
    <pointer-type-def type-id='type-id-84' size-in-bits='64' id='type-id-135'/>
    <pointer-type-def type-id='type-id-86' size-in-bits='64' id='type-id-136'/>
    <pointer-type-def type-id='type-id-137' size-in-bits='64' id='type-id-62'/>
    <pointer-type-def type-id='type-id-5' size-in-bits='64' id='type-id-138'/>
    <pointer-type-def type-id='type-id-43' size-in-bits='64' id='type-id-139'/>
    <pointer-type-def type-id='type-id-45' size-in-bits='64' id='type-id-140'/>
    <pointer-type-def type-id='type-id-6' size-in-bits='64' id='type-id-141'/>
    <pointer-type-def type-id='type-id-7' size-in-bits='64' id='type-id-142'/>
    <pointer-type-def type-id='type-id-65' size-in-bits='64' id='type-id-143'/>
    <pointer-type-def type-id='type-id-8' size-in-bits='64' id='type-id-144'/>
    <pointer-type-def type-id='type-id-66' size-in-bits='64' id='type-id-145'/>
    <pointer-type-def type-id='type-id-9' size-in-bits='64' id='type-id-146'/>
    <pointer-type-def type-id='type-id-69' size-in-bits='64' id='type-id-147'/>
    <pointer-type-def type-id='type-id-10' size-in-bits='64' id='type-id-148'/>
    <pointer-type-def type-id='type-id-71' size-in-bits='64' id='type-id-149'/>
    <pointer-type-def type-id='type-id-11' size-in-bits='64' id='type-id-150'/>
    <pointer-type-def type-id='type-id-73' size-in-bits='64' id='type-id-151'/>
    <pointer-type-def type-id='type-id-12' size-in-bits='64' id='type-id-152'/>
    <pointer-type-def type-id='type-id-13' size-in-bits='64' id='type-id-153'/>
    <pointer-type-def type-id='type-id-96' size-in-bits='64' id='type-id-25'/>
    <pointer-type-def type-id='type-id-74' size-in-bits='64' id='type-id-154'/>
    <pointer-type-def type-id='type-id-97' size-in-bits='64' id='type-id-155'/>
    <pointer-type-def type-id='type-id-156' size-in-bits='64' id='type-id-59'/>
    <pointer-type-def type-id='type-id-76' size-in-bits='64' id='type-id-157'/>
    <pointer-type-def type-id='type-id-14' size-in-bits='64' id='type-id-158'/>
    <pointer-type-def type-id='type-id-15' size-in-bits='64' id='type-id-159'/>
    <pointer-type-def type-id='type-id-160' size-in-bits='64' id='type-id-35'/>
    <pointer-type-def type-id='type-id-161' size-in-bits='64' id='type-id-56'/>
    <pointer-type-def type-id='type-id-162' size-in-bits='64' id='type-id-63'/>
    <pointer-type-def type-id='type-id-163' size-in-bits='64' id='type-id-49'/>
    <pointer-type-def type-id='type-id-164' size-in-bits='64' id='type-id-51'/>
    <pointer-type-def type-id='type-id-165' size-in-bits='64' id='type-id-60'/>
    <pointer-type-def type-id='type-id-166' size-in-bits='64' id='type-id-53'/>
    <pointer-type-def type-id='type-id-167' size-in-bits='64' id='type-id-61'/>
    <pointer-type-def type-id='type-id-168' size-in-bits='64' id='type-id-52'/>
    <pointer-type-def type-id='type-id-169' size-in-bits='64' id='type-id-64'/>
    <pointer-type-def type-id='type-id-170' size-in-bits='64' id='type-id-48'/>
    <pointer-type-def type-id='type-id-171' size-in-bits='64' id='type-id-37'/>
    <pointer-type-def type-id='type-id-172' size-in-bits='64' id='type-id-40'/>
    <pointer-type-def type-id='type-id-173' size-in-bits='64' id='type-id-46'/>
    <pointer-type-def type-id='type-id-174' size-in-bits='64' id='type-id-47'/>
    <class-decl name='mf_file' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-85'/>
    <type-decl name='void' id='type-id-172'/>
    <function-decl name='moeflow_plugin' mangled-name='moeflow_plugin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='moeflow_plugin'>
      <return type-id='type-id-118'/>
    </function-decl>
    <function-decl name='uses_mf_source' mangled-name='uses_mf_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_source'>
      <parameter type-id='type-id-151' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_context' mangled-name='uses_mf_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_context'>
      <parameter type-id='type-id-134' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_message_kind' mangled-name='uses_mf_message_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_message_kind'>
      <parameter type-id='type-id-142' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_file_flag' mangled-name='uses_mf_file_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_file_flag'>
      <parameter type-id='type-id-138' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_bytes' mangled-name='uses_mf_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_bytes'>
      <parameter type-id='type-id-129' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_file_spec' mangled-name='uses_mf_file_spec' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_file_spec'>
      <parameter type-id='type-id-139' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_host' mangled-name='uses_mf_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_host'>
      <parameter type-id='type-id-140' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_kind' mangled-name='uses_mf_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_kind'>
      <parameter type-id='type-id-141' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_stage' mangled-name='uses_mf_stage' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_stage'>
      <parameter type-id='type-id-152' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_option_type' mangled-name='uses_mf_option_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_option_type'>
      <parameter type-id='type-id-148' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_option' mangled-name='uses_mf_option' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_option'>
      <parameter type-id='type-id-147' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_need_flag' mangled-name='uses_mf_need_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_need_flag'>
      <parameter type-id='type-id-144' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_need' mangled-name='uses_mf_need' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_need'>
      <parameter type-id='type-id-143' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_probe_score' mangled-name='uses_mf_probe_score' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_probe_score'>
      <parameter type-id='type-id-150' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_component' mangled-name='uses_mf_component' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_component'>
      <parameter type-id='type-id-133' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_plugin' mangled-name='uses_mf_plugin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_plugin'>
      <parameter type-id='type-id-149' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_type' mangled-name='uses_mf_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_type'>
      <parameter type-id='type-id-159' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_column_flag' mangled-name='uses_mf_column_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_column_flag'>
      <parameter type-id='type-id-132' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_column_decl' mangled-name='uses_mf_column_decl' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_column_decl'>
      <parameter type-id='type-id-131' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_table_flag' mangled-name='uses_mf_table_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_table_flag'>
      <parameter type-id='type-id-158' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_table_decl' mangled-name='uses_mf_table_decl' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_table_decl'>
      <parameter type-id='type-id-157' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_column' mangled-name='uses_mf_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_column'>
      <parameter type-id='type-id-130' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_table' mangled-name='uses_mf_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_table'>
      <parameter type-id='type-id-154' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_status' mangled-name='uses_mf_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_status'>
      <parameter type-id='type-id-153' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_node_kind' mangled-name='uses_mf_node_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_node_kind'>
      <parameter type-id='type-id-146' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-decl name='uses_mf_node' mangled-name='uses_mf_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='uses_mf_node'>
      <parameter type-id='type-id-145' name='value'/>
      <return type-id='type-id-172'/>
    </function-decl>
    <function-type size-in-bits='64' id='type-id-101'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-19'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-102'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-96'/>
      <return type-id='type-id-19'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-114'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-113'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-123'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-122'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-124'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-20'/>
      <return type-id='type-id-122'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-160'>
      <parameter type-id='type-id-135'/>
      <return type-id='type-id-95'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-161'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-115'/>
      <return type-id='type-id-95'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-162'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-136'/>
      <parameter type-id='type-id-40'/>
      <parameter type-id='type-id-20'/>
      <return type-id='type-id-95'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-128'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-16'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-137'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-108'/>
      <return type-id='type-id-136'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-156'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-126'/>
      <return type-id='type-id-155'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-164'>
      <parameter type-id='type-id-135'/>
      <return type-id='type-id-20'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-163'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-20'/>
      <return type-id='type-id-96'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-165'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-155'/>
      <parameter type-id='type-id-77'/>
      <return type-id='type-id-20'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-166'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-172'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-168'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-89'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-172'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-167'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-155'/>
      <parameter type-id='type-id-20'/>
      <return type-id='type-id-172'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-169'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-20'/>
      <return type-id='type-id-172'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-170'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-40'/>
      <return type-id='type-id-172'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-171'>
      <parameter type-id='type-id-40'/>
      <return type-id='type-id-172'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-173'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-19'/>
      <return type-id='type-id-40'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-174'>
      <parameter type-id='type-id-135'/>
      <parameter type-id='type-id-40'/>
      <parameter type-id='type-id-20'/>
      <parameter type-id='type-id-20'/>
      <return type-id='type-id-40'/>
    </function-type>
  </abi-instr>
</abi-corpus>
