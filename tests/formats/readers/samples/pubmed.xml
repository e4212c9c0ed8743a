<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>101</PMID><Article>
  <Journal><JournalIssue><PubDate><MedlineDate>2021 Mar-Apr</MedlineDate></PubDate></JournalIssue><Title>Journal of Balance</Title></Journal>
  <ArticleTitle>Walking and <i>falls</i></ArticleTitle>
  <ELocationID EIdType="doi">10.1000/walk.1</ELocationID>
  <Abstract><AbstractText>Falls are <b>common</b>, and “costly”. We tested daily walks in a café.</AbstractText></Abstract>
  <AuthorList>
    <Author><LastName>Müller</LastName><ForeName>A.</ForeName></Author>
    <Author><LastName>Roe</LastName><ForeName>B.</ForeName></Author>
  </AuthorList>
</Article></MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>102</PMID><Book><BookTitle>A letter</BookTitle></Book></BookDocument></PubmedBookArticle>
</PubmedArticleSet>
