<pmc-articleset>
<article><front>
  <journal-meta><journal-title-group><journal-title>Journal of Balance</journal-title></journal-title-group></journal-meta>
  <article-meta>
    <article-id pub-id-type="doi">10.1000/walk.1</article-id>
    <title-group><article-title>Walking and falls</article-title></title-group>
    <contrib-group>
      <contrib contrib-type="author"><name><surname>Müller</surname><given-names>A.</given-names></name></contrib>
      <contrib contrib-type="author"><name><surname>Roe</surname><given-names>B.</given-names></name></contrib>
      <contrib contrib-type="editor"><name><surname>Poe</surname></name></contrib>
    </contrib-group>
    <pub-date><year>2021</year></pub-date>
    <abstract abstract-type="teaser"><p>Walk more.</p></abstract>
    <abstract><title>Abstract</title><p>Falls are common, and “costly”. We tested daily walks in a café.</p></abstract>
  </article-meta></front>
  <body>
    <sec><label>1</label><title>Introduction</title><p>People fall [<xref>1</xref>].<fig><caption><p>A fall.</p></caption></fig></p></sec>
    <sec><title>Methods</title><sec><title>Walks</title><p>Each walk had:<list><list-item><p>a rest.</p></list-item></list></p></sec></sec>
  </body>
</article>
<article><front><article-meta><title-group><article-title>A letter</article-title></title-group></article-meta></front></article>
</pmc-articleset>
