<?xml version="1.0" encoding="UTF-8"?>
<xml><records>
<record><rec-number>7</rec-number>
  <contributors><authors><author><style face="normal">Müller, A.</style></author><author><style>Roe, B.</style></author></authors></contributors>
  <titles><title><style>Walking and falls</style></title><secondary-title><style>Journal of Balance</style></secondary-title></titles>
  <dates><year><style>2021</style></year></dates>
  <electronic-resource-num><style>10.1000/walk.1</style></electronic-resource-num>
  <abstract><style>Falls are common, and “costly”. </style><style face="italic">We tested daily walks in a café.</style></abstract>
</record>
<record><titles><title>A letter</title></titles></record>
</records></xml>
