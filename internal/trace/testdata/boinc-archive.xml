<archive>
<result_archive>
    <xml_doc_in><file_info><name>out</name><id>999</id></file_info></xml_doc_in>
    <id>1</id>
    <create_time>1710406800</create_time>
    <workunitid>50</workunitid>
    <server_state>5</server_state>
    <outcome>1</outcome>
    <sent_time>1710406860</sent_time>
    <received_time>1710414060</received_time>
    <cpu_time>1800.25</cpu_time>
    <stderr_out>if a < b && c</stderr_out>
    <validate_state>1</validate_state>
    <appid>3</appid>
    <app_version_id>18446744073709551612</app_version_id>
    <mod_time>2024-03-14 11:31:00</mod_time>
</result_archive>
