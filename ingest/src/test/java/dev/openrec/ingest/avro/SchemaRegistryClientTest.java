package dev.openrec.ingest.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.testkit.SchemaRegistryStandIn;
import dev.openrec.testkit.TestJson;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaRegistryClientTest {
    private static final byte[] SEVEN = {14};

    private SchemaRegistryStandIn registry;
    private SchemaRegistryClient client;

    @BeforeEach
    void start() throws Exception {
        registry = SchemaRegistryStandIn.plain();
        client = new SchemaRegistryClient(
                registry.url() + "/",
                SchemaRegistryStandIn.USER + ":" + SchemaRegistryStandIn.PASSWORD,
                SSLContext.getDefault());
    }

    @AfterEach
    void stop() {
        registry.close();
    }

    @Test
    void aSchemaAndThoseThatItRefersToAreFetchedOnce() throws RejectionException {
        registry.register(
                "shop/a b", TestJson.quoted("{'type':'record','name':'Inner','fields':[{'name':'n','type':'int'}]}"));
        int id = registry.register(
                "outer",
                TestJson.quoted("{'type':'record','name':'Outer','fields':[{'name':'in','type':'Inner'}]}"),
                "shop/a b");

        assertThat(List.of(read(id), read(id))).containsOnly(TestJson.quoted("{'in':{'n':7}}"));
        assertThat(registry.requests()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 302, 404, 429, 500, 503})
    void anAnswerThatIsNotTheRegistrysIsAnOutageAndIsNotRemembered(int status) throws RejectionException {
        int id = registry.register("s", "\"int\"");
        registry.failWith(status);
        assertThatThrownBy(() -> read(id)).isInstanceOf(OutageException.class).hasMessageContaining("status " + status);

        registry.failWith(0);
        assertThat(read(id)).isEqualTo("7");
    }

    @Test
    void aRegistryThatIsGoneIsAnOutageButCachedSchemasStillWork() throws RejectionException {
        int id = registry.register("s", "\"int\"");
        read(id);
        registry.close();

        assertThat(read(id)).isEqualTo("7");
        assertThatThrownBy(() -> read(id + 1))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("Cannot reach");
    }

    @Test
    void aSchemaThatIsUnknownOrNotAvroRejectsTheRecord() {
        int protobuf = registry.registerAnswer(TestJson.quoted("{'schemaType':'PROTOBUF','schema':'syntax'}"));

        assertThatThrownBy(() -> read(protobuf))
                .isInstanceOf(RejectionException.class)
                .hasMessageContaining("PROTOBUF, not Avro");
        assertThatThrownBy(() -> read(99))
                .isInstanceOf(RejectionException.class)
                .hasMessageContaining("schema 99 is not in");
    }

    @Test
    void aWrongPasswordEndsTheCommandAndIsNotPrinted() throws Exception {
        client = new SchemaRegistryClient(registry.url(), "reader:wrong-secret", SSLContext.getDefault());

        assertThatThrownBy(() -> read(1))
                .isExactlyInstanceOf(OpenrecException.class)
                .hasMessageContaining("status 401")
                .hasMessageNotContaining("wrong-secret");
    }

    private String read(int id) throws RejectionException {
        byte[] record = SchemaRegistryStandIn.framed(id, SEVEN);
        client.loadSchemaOf(record);
        return client.decode(record).toString();
    }
}
